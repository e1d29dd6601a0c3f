#charset "us-ascii"
#pragma once

// Network functions. Clew compiles a story that uses them, for other interpreters to play.

intrinsic 'tads-net/030001'
{
    connectWebUI(server, path);
    getNetEvent(timeout?);
    getHostName();
    getLocalIP();
    getNetStorageURL(page);
    getLaunchHostAddr();
    sendNetRequest(id, url, ...);
}

// sendNetRequest() flags
#define NetReqNoRedirect 0x0001

// Values of NetEvent.evType
#define NetEvRequest    1
#define NetEvTimeout    2
#define NetEvDebugBreak 3
#define NetEvUIClose    4
#define NetEvReply      5
#define NetEvReplyDone  6
