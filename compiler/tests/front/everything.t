intrinsic 'set/010000' { f(a, b?, ...); }
intrinsic class K 'k/010000': Object { m(); static s(x); }
extern function outside(a);
extern class Outside;
property in, step, token;
+ property location;
dictionary words;
dictionary property noun, adjective;
enum red, green;
enum token tokWord;
export Thing 'thing';
Thing template 'name' @location? "desc" | [list] inherited;
class Thing: object
    noun = 'a' 'b'
    total = static new Vector(1)
    operator []=(i, v) { return &operator -; }
    propertyset 'on*' (actor, *) { Take { } Drop(x) { } }
    part: Thing 'part' { first = inherited }
    söt = [1 -> 2, * -> 3]
;
++ transient lamp: Thing, Lit 'lamp' @hall [1] { lit = true; }
Thing "anonymous";
modify Thing replace total = 2;
grammar phrase;
grammar phrase(default): [badness 10] ('a' | "b" | ) <noun adjective>->word_ * : Thing;
modify grammar phrase(default): : { tag = 1 }
put(Thing a, b) multimethod { inherited<Thing, *>(a, b); inherited<>(); }
replace function old { }
modify put(a, b) { return replaced(a, b); }
method floating(a:, b: = 1) { return inherited Thing.(a)(b...); }
statements([rest])
{
    local a = object: Thing { name = 'x' }, b;
    if (a) if (b) ; else { } 
    again: for (local i = 1, local x in rest, a in 1..3 step -1; i < 3; ++i) continue again;
    foreach (b in rest) break;
    do a--; while (a);
    switch (a) { case a ? 1 : 2: { } default: goto again; }
    try { throw new transient Error; } catch (Error e) "<<e>>"; finally { }
    return function(x) { return method { }; };
}
