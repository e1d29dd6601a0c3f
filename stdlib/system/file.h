#charset "us-ascii"
#pragma once

// Reading and writing files. The module file.t has the exceptions that they throw.

#include "systype.h"
#include "charset.h"
#include "bytearr.h"
#include "filename.h"

// Ways to open a file
#define FileAccessRead           0x0001
#define FileAccessWrite          0x0002
#define FileAccessReadWriteKeep  0x0003
#define FileAccessReadWriteTrunc 0x0004

// getFileMode() and setFileMode() modes
#define FileModeText 1
#define FileModeData 2
#define FileModeRaw  3

// Files whose place the interpreter chooses. Pass one instead of a name.
#define LibraryDefaultsFile 0x0001
#define WebUIPrefsFile      0x0002

intrinsic class File 'file/030003': Object
{
    static openTextFile(name, access, characterSet?);
    static openDataFile(name, access);
    static openRawFile(name, access);
    getCharacterSet();
    setCharacterSet(characterSet);
    closeFile();
    readFile();
    writeFile(value);
    readBytes(bytes, start?, count?);
    writeBytes(source, start?, count?);
    getPos();
    setPos(position);
    setPosEnd();
    static openTextResource(name, characterSet?);
    static openRawResource(name);
    getFileSize();
    getFileMode();
    static getRootName(name);
    static deleteFile(name);
    setFileMode(mode, characterSet?);
    packBytes(format, ...);
    unpackBytes(format);
    sha256(count?);
    digestMD5(count?);
}

// Stands in for the name of a file that lasts no longer than the object.
intrinsic class TemporaryFile 'tempfile/030000': Object
{
    getFilename();
    deleteFile();
}

// Any object with getFilename() can stand in for a name too, and is told when the file closes.
export getFilename 'FileSpec.getFilename';
export closeFile 'FileSpec.closeFile';
