// A value as one word, so that its spacing is compared too.

fmt(v)
{
    if (dataType(v) == TypeSString)
        return '"' + v.findReplace([' ', '\n', '\t'], ['~', '(nl)', '(tab)']) + '"';
    if (dataType(v) == TypeList)
        return '[' + v.mapAll(fmt).join(', ') + ']';
    return toString(v);
}
