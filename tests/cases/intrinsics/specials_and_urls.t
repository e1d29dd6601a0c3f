#charset "utf-8"
#include <tads.h>
#include "../support/show.h"
// Spaces, tabs and tags in specialsToHtml(), and the escapes of htmlify() and URLs.

main(args)
{
    show('tabs', {: 'a\tb\t\tc\nabc\td'.specialsToHtml() });
    show('held spaces', {: ' a  b \n c  \ d\   e\ \ f'.specialsToHtml() });
    show('breaks', {: 'a<BR>\n<br height=0>b<br height=0>c<br height="2">'.specialsToHtml() });
    show('blocks as text', {: 'a<p>b<p><div>c</td>\nd<h1>e'.specialsToText() });
    show('case flags', {: '\^ a\^1b\^\nc\^<q>d\v\^ß'.specialsToHtml() });
    local state = new SpecialsToHtmlState();
    show('unfinished entity', {: 'a &l'.specialsToText(state) });
    show('state', {: [state.flags_, state.tag_] });
    show('finished entity', {: 't;b'.specialsToText(state) });
    show('htmlify', {: 'a  b\t \n<&>'.htmlify(HtmlifyTranslateWhitespace) });
    show('encode', {: 'a b-_.~+/é'.urlEncode() });
    show('decode', {: 'a+b%41%4%zz%C3%a1%C3x%'.urlDecode() });
}
