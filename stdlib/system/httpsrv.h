#charset "us-ascii"
#pragma once

// Listens for web requests. Clew compiles a story that uses it, for other interpreters to play.
intrinsic class HTTPServer 'http-server/030000': Object
{
    shutdown(wait?);
    getAddress();
    getIPAddress();
    getPortNum();
}
