// modules: dynfunc.t

#include <tads.h>
#include <clew.h>
#include <dynfunc.h>

answer() { return (new DynamicFunc('6 * 7'))(); }

main(args)
{
    "<<tentatively(answer).value>> <<tentatively({: tentatively(answer).value}).value>>\n";
}
