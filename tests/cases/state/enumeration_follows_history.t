#include <tads.h>
#include <clew.h>

class Cat: object  name = ''  construct(name) { self.name = name; };
class Dog: object;
tom: Cat  name = 'tom';
world: object  pets = [];

show(kind) { forEachInstance(kind, {pet: "<<pet.name>> "}); }

main(args)
{
    for (local line = inputLine(); line != nil; line = inputLine())
    {
        if (line == 'bark')
            [tom, world.pets[1]].forEach({pet: pet.setSuperclassList([Dog])});
        else if (line == 'lose')
        {
            world.pets = world.pets.cdr();
            t3RunGC();
        }
        else if (line != 'look')
            world.pets += new Cat(line);
        "cats: <<show(Cat)>> dogs: <<show(Dog)>>\n";
    }
}
StateObserver  afterRollback() { "now cats: <<show(Cat)>> dogs: <<show(Dog)>>\n"; };
