name: TADS System Files

source: _main
source: file
source: tok
source: gramprod
source: multmeth

# _main is listed above, so the compiler must not add it again.
nodef
