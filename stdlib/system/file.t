#charset "us-ascii"

// The objects that File and FileName make: their exceptions, and FileInfo.

#include "tads.h"
#include "file.h"

// The result of FileName.getFileInfo().
class FileInfo: object
    // FileTypeXxx flags, and two tests of them.
    fileType = 0
    isDir = nil
    specialLink = 0

    // In bytes.
    fileSize = 0

    // Dates, or nil where the system keeps none.
    fileCreateTime = nil
    fileModifyTime = nil
    fileAccessTime = nil

    // Where a symbolic link points.
    fileLinkTarget = nil

    // FileAttrXxx flags.
    fileAttrs = 0

    construct(type, size, created, modified, accessed, linkTarget, attributes, ...)
    {
        fileType = type;
        fileSize = size;
        fileCreateTime = created;
        fileModifyTime = modified;
        fileAccessTime = accessed;
        fileLinkTarget = linkTarget;
        fileAttrs = attributes;
        isDir = (type & FileTypeDir) != 0;
        specialLink = type & (FileTypeSelfLink | FileTypeParentLink);
    }
;
export FileInfo 'File.FileInfo';

class FileException: Exception
    displayException() { "file error"; }
;

class FileNotFoundException: FileException
    displayException() { "file not found"; }
;
export FileNotFoundException 'File.FileNotFoundException';

class FileCreationException: FileException
    displayException() { "cannot create file"; }
;
export FileCreationException 'File.FileCreationException';

class FileOpenException: FileException
    displayException() { "cannot open file"; }
;
export FileOpenException 'File.FileOpenException';

class FileIOException: FileException
    displayException() { "file I/O error"; }
;
export FileIOException 'File.FileIOException';

// The File came from a saved game or from preinit, so no open file stands behind it.
class FileSyncException: FileException
    displayException() { "file synchronization error"; }
;
export FileSyncException 'File.FileSyncException';

class FileClosedException: FileException
    displayException() { "operation attempted on closed file"; }
;
export FileClosedException 'File.FileClosedException';

// The method does not suit the file's mode, or the access with which it was opened.
class FileModeException: FileException
    displayException() { "invalid file mode"; }
;
export FileModeException 'File.FileModeException';

// The player's settings keep the story away from that file.
class FileSafetyException: FileException
    displayException() { "access to file blocked by user-specified file safety level"; }
;
export FileSafetyException 'File.FileSafetyException';
