// Prints several functions' results or error numbers on one line.

show(value)
{
    if (dataType(value) == TypeList || dataType(value) == TypeObject && value.ofKind(Vector))
        return '[' + value.mapAll(show).join(',') + ']';
    return toString(value);
}

report(title, [attempts])
{
    "<<title>>:";
    foreach (local attempt in attempts)
    {
        try { " <<show(attempt())>>"; }
        catch (RuntimeError error) { " error <<error.errno_>>"; }
    }
    "\n";
}
