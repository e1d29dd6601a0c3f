#include <tads.h>
#include <clew.h>

class Note: object  n = 0  inner = nil;
named: Note;
diary: NoRollback
    own = nil
    shared = nil
    friend = named
    nested: Note { }
    fromImage = static new Vector()
    later = []
;
world: object  shared = nil  spare = nil;

show() { "<<diary.own.n>> <<diary.own.inner[1].n>> <<diary.nested.n>> <<diary.fromImage.length()>>
    <<diary.later.mapAll({note: note.n}).join('+')>> | <<diary.shared.n>> <<named.n>> | <<world.spare.n>>\n"; }

main(args)
{
    local own = diary.own = new Note();
    own.inner = [new Note()];
    diary.shared = world.shared = new Note();
    world.spare = new NoRollback();
    world.spare.n = 0;
    for (;;)
    {
        "&gt;";
        switch (inputLine())
        {
        case 'bump':
            savepoint();
            diary.later += new Note();
            ([own, own.inner[1], diary.nested, diary.shared, named, world.spare] + diary.later).forEach({note: ++note.n});
            diary.fromImage.append(1);
            break;
        case 'undo': undo(); break;
        case 'back': rollBack(); break;
        case 'look': t3RunGC(); break;
        default: return;
        }
        show();
    }
}
