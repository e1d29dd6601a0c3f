#charset "us-ascii"

// Text on its way to the player: paragraphs, capturing, and messages that stories can replace.

#include "world.h"

transient narration: object
    // The text so far, while it is being captured.
    captured = nil

    // Counts pieces of text, so that a caller can tell whether some code said anything.
    pieceCount = 0

    wantsBreak = nil
    isAtBreak = true

    // What a verb tag agrees with.
    lastNamed = nil

    reset()
    {
        captured = nil;
        wantsBreak = nil;
        isAtBreak = true;
    }

    // Any run of <p> makes one blank line, and only between two pieces of text.
    emit(text)
    {
        for (local at = text.find('<p>'); at != nil; at = text.find('<p>'))
        {
            emitPart(text.substr(1, at - 1));
            wantsBreak = true;
            text = text.substr(at + 3);
        }
        emitPart(text);
    }

    emitPart(text)
    {
        if (text == '' || text == ' ' && wantsBreak)
            return;
        if (wantsBreak && !isAtBreak)
            tadsSay('\b');
        wantsBreak = isAtBreak = nil;
        tadsSay(text);
    }
;

displayText(value)
{
    if (value == nil || value == '')
        return;
    local text = expandTags(toString(value), []);
    if (text != '<p>')
        ++narration.pieceCount;
    if (narration.captured != nil)
        narration.captured += text;
    else
        narration.emit(text);
}

// Returns what `func` would have shown. Unlike with tentatively(), what it does stays done.
captureText(func)
{
    local outer = narration.captured, count = narration.pieceCount;
    narration.captured = '';
    try
    {
        func();
        return narration.captured;
    }
    finally
    {
        narration.captured = outer;
        narration.pieceCount = count;
    }
}

// Calls `func`, shows a string if it returns one, and tells whether anything was shown.
saysAnything(func)
{
    local count = narration.pieceCount, result = func();
    if (dataType(result) == TypeSString)
        displayText(result);
    return narration.pieceCount != count;
}

// Makes what the player typed safe to show.
literally(text)
{
    return text.htmlify().findReplace('{', '&#123;');
}

// ---- Messages

// A story replaces a message everywhere with `modify wording`, or for one thing on that thing.
wording: Entity
;

// Whose version of a message applies, or nil if the library's does.
messageOwner(message)
{
    local action = world.currentAction;
    if (action != nil)
    {
        foreach (local owner in [action.firstThing, action.secondThing, action.doer.outerRoom])
        {
            if (owner != nil && owner.propDefined(message))
                return owner;
        }
    }
    return wording.propDefined(message) ? wording : nil;
}

// The text of a message. {1}, {2} and so on stand for the values.
phrase(message, standard, [values])
{
    local owner = messageOwner(message), text = standard;
    if (owner != nil)
        text = captureText({: text = owner.(message)}) + (text ?? '');
    return expandTags(text, values);
}

// Shows a message.
tell(message, standard, [values])
{
    local text = phrase(message, standard, values...);
    if (text != '')
        displayText(text.endsWith('>') || text.endsWith('\n') ? text : text + ' ');
}
