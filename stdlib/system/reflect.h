#charset "us-ascii"
#pragma once

// Lets a module call on mainGlobal.reflectionObj whether or not the build includes reflect.t.
property formatStackFrame;
