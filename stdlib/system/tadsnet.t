#charset "us-ascii"

// The events and exceptions of the network functions. Clew compiles a story that uses them, for
// other interpreters to play.

#include "tads.h"
#include "tadsnet.h"

// The result of getNetEvent(). evType is a NetEvXxx value.
class NetEvent: object
    evType = nil
    evArgs = nil

    construct(type, [args])
    {
        evType = type;
        evArgs = args;
    }
;
export NetEvent 'TadsNet.NetEvent';

class NetTimeoutEvent: NetEvent
    evType = NetEvTimeout
;
export NetTimeoutEvent 'TadsNet.NetTimeoutEvent';

// A client sent evRequest, an HTTPRequest.
class NetRequestEvent: NetEvent
    evType = NetEvRequest
    evRequest = nil

    construct(type, request)
    {
        inherited(type, request);
        evRequest = request;
    }
;
export NetRequestEvent 'TadsNet.NetRequestEvent';

// The answer to sendNetRequest(). A negative statusCode means that no server answered.
class NetReplyEvent: NetEvent
    evType = NetEvReply
    requestID = nil
    statusCode = nil
    httpStatusLine = nil
    redirectLoc = nil

    // A File.
    replyBody = nil

    // A table by lower-case name, and the text that it came from.
    replyHeaders = nil
    replyHeadersRaw = nil

    construct(type, id, status, body, headers, redirect)
    {
        inherited(type, id, status, body, headers, redirect);
        requestID = id;
        statusCode = status;
        replyBody = body;
        replyHeadersRaw = headers;
        redirectLoc = redirect;
        if (headers == nil)
            return;

        local lines = headers.split('\r\n');
        httpStatusLine = lines.car();
        replyHeaders = new LookupTable();
        foreach (local line in lines)
        {
            local parts = line.split(R':<space>*', 2);
            if (parts.length() == 2)
                replyHeaders[parts[1].toLower()] = parts[2];
        }
    }
;
export NetReplyEvent 'TadsNet.NetReplyEvent';

// HTTPRequest.sendReplyAsync() has finished with requestObj.
class NetReplyDoneEvent: NetEvent
    evType = NetEvReplyDone
    requestObj = nil
    socketErr = 0
    errMsg = nil

    construct(type, request, error, message)
    {
        inherited(type, request, error, message);
        requestObj = request;
        socketErr = error;
        errMsg = message;
    }

    isSuccessful() { return errMsg == nil; }
;
export NetReplyDoneEvent 'TadsNet.NetReplyDoneEvent';

class NetException: Exception
    errMsg = 'Network error'

    construct(message?, systemCode?)
    {
        if (message != nil)
            errMsg = message;
        if (systemCode != nil)
            errMsg += ' (system error code <<systemCode>>)';
    }

    displayException() { "<<errMsg>>"; }
;
export NetException 'TadsNet.NetException';

class NetSafetyException: NetException
    errMsg = 'Network operation prohibited by user-specified network safety level'
;
export NetSafetyException 'TadsNet.NetSafetyException';

class SocketDisconnectException: NetException
    errMsg = 'Network socket disconnected by peer or closed'
;
export SocketDisconnectException 'TadsNet.SocketDisconnectException';

// A file sent with a form, in the result of HTTPRequest.getFormFields().
class FileUpload: object
    file = nil
    contentType = nil
    filename = nil

    construct(contents, type, originalName)
    {
        file = contents;
        contentType = type;
        filename = originalName;
    }
;
export FileUpload 'TadsNet.FileUpload';
export file 'TadsNet.FileUpload.file';
export contentType 'TadsNet.FileUpload.contentType';
export filename 'TadsNet.FileUpload.filename';
