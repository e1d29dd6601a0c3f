#include <tads.h>
#include <tok.h>
#include <gramprod.h>
// modules: tok gramprod
// Objects, properties and grammar rules come in the order of the sums of their names' bytes.
class Item: object;
zebra: Item name = 'zebra';
Item name = 'unnamed' inner: Item { name = 'nested' };
ba: Item name = 'ba';
ab: Item name = 'ab';
ant: Item name = 'ant';
bag: object zz = 1 b = 2 aaa = 3 c = 4;

grammar word(zz): 'x' : object;
grammar word(ab): 'x' : object;
grammar word: 'x' : object;
grammar word(ba): 'x' : object;
grammar word(c): 'x' : object;

main(args)
{
    forEachInstance(Item, {item: "<<item.name>> "});
    "\n<<bag.getPropList().subset({p: p != &sourceTextOrder}).mapAll({p: bag.(p)}).join(' ')>>\n";
    "<<word.parseTokens(Tokenizer.tokenize('x'), nil).mapAll({m: m.grammarInfo[1]}).join(' ')>>\n";
}
