#include <tads.h>
#include <clew.h>

class Step: InitObject  name = ''  execute() { "<<name>> "; };

late: Step  name = 'late'  initPriority = 999;
plain: Step  name = 'plain';
early: Step  name = 'early'  initPriority = -5  execBeforeMe = [needed];
needed: Step  name = 'needed'  initPriority = 50;
leader: Step  name = 'leader'  initPriority = 60  execAfterMe = [follower];
follower: Step  name = 'follower'  initPriority = 1;
first: Step  name = 'first'  initPriority = -999  execute() { inherited(); "(<<gold.value>>) "; };

#pragma init_offset(100)
offset: Step  name = 'offset'  initPriority = -10;
#pragma init_offset(0)
middle: Step  name = 'middle'  initPriority = 95;

built: object  order = static ['static'];
PreinitObject  initPriority = 2  execute() { built.order += 'two'; };
PreinitObject  initPriority = -1  execute() { built.order += 'one'; };
PreinitObject  initPriority = 3  execute() { built.order += 'three'; };

SplashObject  initPriority = 1  execute() { "title "; };
SplashObject  execute() { "logo "; };

gold: StoryVar  initial = 10;
purse: StoryVar  initPriority = 1  initial() { return new Vector([gold.value]); };
unset: StoryVar;

main(args)
{
    "main: <<built.order.join(' ')>>, <<gold.value>> <<purse.value.length()>> <<unset.value ?? 'nil'>>\n";
    gold.value += 5;
    purse.value.append(1);
    if (inputLine() == 'restart')
        throw new RestartSignal();
}
