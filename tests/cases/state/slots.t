#include <tads.h>
#include <clew.h>

world: object  gold = 0;
outside: object  note = 'none';

StateObserver
    saveDescription = 'gold <<world.gold>>'
    storyRevision = 3
    persistSave(table) { table['gold'] = [world.gold, new Vector([1, 2])]; }
    persistLoad(table) { "(read <<table['gold'][1]>> <<table['gold'][2].length()>>) "; }
    afterLoad(info) { "(loaded <<info['description']>>) "; }
;

flag(value) { return value ? 'yes' : 'no'; }

main(args)
{
    for (;;)
    {
        "\nGold: <<world.gold>>. &gt;";
        local line = inputLine();
        if (line == nil)
            return;
        local words = line.split(' ', 3), name = words.length() > 1 ? words[2] : nil;
        "<<line>>: ";
        try
        {
            switch (words[1])
            {
            case 'dig': ++world.gold; break;
            case 'save': world.gold += 100; saveSlot(name, words.length() > 2 ? words[3] : nil); world.gold -= 100; break;
            case 'retain': retainAfterLoad(); world.gold += 50; saveSlot(name); break;
            case 'load': loadSlot(name); "returned"; break;
            case 'can': "<<flag(canLoad(name))>>"; break;
            case 'list': "<<listSlots(name).join(',')>> newest <<newestSlot(name) ?? 'nil'>>"; break;
            case 'rename': "<<flag(renameSlot(name, words[3]))>>"; break;
            case 'delete': "<<flag(deleteSlot(name))>>"; break;
            case 'back': rollBack(); break;
            case 'info':
                local info = slotInfo(name);
                if (info == nil)
                    "nil";
                else
                    "<<info['description']>>, <<info['turns']>>, <<info['revision']>>, [<<info['screen'].htmlify()>>], <<flag(info['time'] != nil)>>";
            }
        }
        catch (Exception error)
        {
            error.displayException();
        }
    }
}
