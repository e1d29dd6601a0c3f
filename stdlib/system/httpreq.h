#charset "us-ascii"
#pragma once

// One request that an HTTPServer received.
intrinsic class HTTPRequest 'http-request/030001': Object
{
    getServer();
    getVerb();
    getQuery();
    parseQuery();
    getQueryParam(name);
    getHeaders();
    getCookie(name);
    getCookies();
    getFormFields();
    getBody();
    getClientAddress();
    setCookie(name, value);
    sendReply(body, contentType?, status?, headers?);
    startChunkedReply(contentType, status?, headers?);
    sendReplyChunk(body);
    endChunkedReply(headers?);
    sendReplyAsync(body, contentType?, status?, headers?);
}
