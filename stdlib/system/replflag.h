#charset "us-ascii"
#pragma once

// Flags for both rexReplace() and String.findReplace().

#define ReplaceAll        0x0001
#define ReplaceIgnoreCase 0x0002
#define ReplaceFollowCase 0x0004
#define ReplaceSerial     0x0008
#define ReplaceOnce       0x0010
