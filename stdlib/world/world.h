#charset "us-ascii"
#pragma once

// Clew's library for parser stories. Including this adds all of it. See docs/library.md.

#include <tads.h>
#include <clew.h>

#pragma link_module("world-story.t")
#pragma link_module("world-output.t")
#pragma link_module("world-english.t")
#pragma link_module("world-things.t")
#pragma link_module("world-kinds.t")
#pragma link_module("world-map.t")
#pragma link_module("world-describing.t")
#pragma link_module("world-people.t")
#pragma link_module("world-progress.t")
#pragma link_module("world-actions.t")
#pragma link_module("world-words.t")
#pragma link_module("world-phrases.t")
#pragma link_module("world-commands.t")
#pragma link_module("world-parser.t")
#pragma link_module("world-verbs-looking.t")
#pragma link_module("world-verbs-handling.t")
#pragma link_module("world-verbs-moving.t")
#pragma link_module("world-verbs-talking.t")
#pragma link_module("world-verbs-minor.t")
#pragma link_module("world-verbs-system.t")
#pragma link_module("world-timeline.t")
#pragma link_module("world-updates.t")
#pragma link_module("world-update-begin.t")

// UNDO has to know of every prompt, including a story's own.
#define inputLine()           (timeline.notePrompt(), inputLine())
#define chooseFrom(labels...) (timeline.notePrompt(), chooseFrom(labels))

+ property location;

Story template 'title' 'byline'? "intro"?;
Thing template 'name' 'words'? @location? "desc"?;
Thing template 'name' 'words'? [foundIn] "desc"?;
Reply template 'about' | @about | [about] "answer"?;
Reply template "answer";
Choice template 'label' "answer"?;
Achievement template +points 'deed';
Hint template 'question' [clues];
Ending template 'title' "desc"?;

// Begins a verb's definition, and names the hooks below for it.
#define defineVerb(Name, forms) \
    Name: Verb \
    patterns = forms \
    nounHooks = [&before##Name, &instead##Name, &after##Name] \
    secondHooks = [&beforeWith##Name, &insteadWith##Name, &afterWith##Name]

// Each hook also mentions its verb, so that the compiler reports a misspelled one.
#define verbHook(stage, Name) verbOf##stage##Name = Name stage##Name

// What a thing does as a verb's noun, or a room does about a verb that has no noun.
#define before(Name)  verbHook(before, Name)
#define instead(Name) verbHook(instead, Name)
#define after(Name)   verbHook(after, Name)

// What a thing does as a verb's second noun.
#define beforeWith(Name)  verbHook(beforeWith, Name)
#define insteadWith(Name) verbHook(insteadWith, Name)
#define afterWith(Name)   verbHook(afterWith, Name)
