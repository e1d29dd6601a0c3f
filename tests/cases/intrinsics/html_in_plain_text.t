#charset "utf-8"
#include <tads.h>
// Tags and entities as a text-only interpreter shows them.

main(args)
{
    "quotes: <q>outer <q>inner</q></q>\n";
    "hidden: a<title>title</title>b<aboutbox>about<p></aboutbox>c<log>log</log>d\n";
    "breaks: a<br>b<p>c</p>d<br height=0>e\n";
    "blocks run on: <h1>a</h1><ul><li>b<li>c</ul><table><tr><td>d<td>e</table>\n";
    "pictures: <img src='a>b.png' alt='a gull'>\n";
    "entities: &amp; &lt;b&gt; &eacute; &#233; &#xE9; &mdash; &ldq;x&rdq; &nosuch; R&D\n";
    "spaces: a&nbsp;b&ensp;c&hairsp;d&shy;e&zwsp;f\n";
    "case: \^&eacute;lan \^<q>so</q> \^1st\n";
    "tabs: a<tab indent=3>b<tab align=right>c\n";
    "<pre>a   b\nc</pre><hr>";
    "hyphens: <<makeString('well-', 30)>>read\n";
    "long word: <<makeString('x', 100)>>\n";
    statusMode(StatModeStatus);
    "not in the main window";
    statusMode(StatModeNormal);
    statusRight('nor this');
    "end\n";
}
