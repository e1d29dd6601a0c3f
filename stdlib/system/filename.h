#charset "us-ascii"
#pragma once

#include "systype.h"
#include "file.h"

// The path of a file or folder. Its universal form has `/` between the parts on every system.
intrinsic class FileName 'filename/030000': Object
{
    getName();
    getBaseName();
    getPath();
    static fromUniversal(path);
    toUniversal();
    addToPath(part);
    isAbsolute();
    getAbsolutePath();
    static getRootDirs();
    getFileType(followLinks?);
    getFileInfo(followLinks?);
    deleteFile();
    renameFile(newName);
    listDir();
    forEachFile(action, recursive?);
    createDirectory(withParents?);
    removeDirectory(withContents?);
}

// Flags in the result of getFileType(). The last two mark the entries `.` and `..`.
#define FileTypeFile       0x0001
#define FileTypeDir        0x0002
#define FileTypeChar       0x0004
#define FileTypeBlock      0x0008
#define FileTypePipe       0x0010
#define FileTypeSocket     0x0020
#define FileTypeLink       0x0040
#define FileTypeSelfLink   0x0080
#define FileTypeParentLink 0x0100

// Flags in FileInfo.fileAttrs
#define FileAttrHidden 0x0001
#define FileAttrSystem 0x0002
#define FileAttrRead   0x0004
#define FileAttrWrite  0x0008
