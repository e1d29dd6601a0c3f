#charset "us-ascii"
#pragma once

// Menu functions that only graphical interpreters have.

intrinsic 'tads-io-ext/030000'
{
    showPopupMenu(x, y, contents);
    enableSystemMenuCommand(command, state);
}

// The first element of the result of showPopupMenu()
#define PopMenuFail   0
#define PopMenuHRef   1
#define PopMenuCancel 2
#define PopMenuEof    3

// enableSystemMenuCommand() states, while reading an event or a line
#define MenuStatEventDisable 0x0001
#define MenuStatEventEnable  0x0003
#define MenuStatLineDisable  0x0004
#define MenuStatLineEnable   0x000C
