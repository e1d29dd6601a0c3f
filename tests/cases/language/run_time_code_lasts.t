#include <tads.h>
#include <dynfunc.h>
// modules: dynfunc
// Code that was compiled at run time survives preinit, and a save and restore.
store: PreinitObject
    execBeforeMe = [Compiler]
    execute() { early = Compiler.compile('function(n) { return [1, 2].mapAll({x: x * n}).join(\'-\') + store.unit; }'); }
    early = nil
    late = nil
    unit = 'kg'
;

main(args)
{
    "<<(store.early)(3)>>\n";
    store.late = Compiler.compile('function(n) { return {: \'<\<n>> \' + store.unit}; }')(7);
    saveGame('code.sav');
    store.late = store.early = nil;
    restoreGame('code.sav');
    t3RunGC();
    "<<(store.early)(4)>> <<(store.late)()>>\n";
}
