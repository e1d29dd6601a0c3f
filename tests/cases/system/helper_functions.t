#include <tads.h>

class Coin: object value = 0;
coin1: Coin value = 1;
coin2: Coin value = 5;
coin3: Coin value = 10;

class Refusal: Exception
    displayException() { "no, <<1 + 1>> times<<nil>>"; }
;

main(args)
{
    forEachInstance(Coin, function(coin) { "<<coin.value>> "; if (coin.value == 5) breakLoop; });
    "\n<<instanceWhich(Coin, {coin: coin.value > 5}).value>>\n";
    flexcall({a, b: "<<a>>/<<b ?? 'none'>> "}, 1);
    flexcall({a: "<<a>>\n"}, 2, 3);
    "<<dataType({: args})>> <<dataTypeXlat({: args})>>\n";
    "<<new Refusal().getExceptionMessage().toUpper()>>\n";
    "<<RuntimeError.newRuntimeError(7, 'made up').getExceptionMessage()>>\n";
}
