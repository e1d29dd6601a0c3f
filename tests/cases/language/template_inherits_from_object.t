#include <tads.h>
// `inherited` in a template also stands for the templates of `object`.
object template 'name' @place?;
class Book: object;
Book template +pages inherited;

atlas: Book +40 'atlas' @7;

main(args)
{
    "<<atlas.pages>> <<atlas.name>> <<atlas.place>>\n";
}
