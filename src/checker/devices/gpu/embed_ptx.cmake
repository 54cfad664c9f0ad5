# Turns INPUT into a string literal. The kernel uses nothing newer than CUDA 12.0, so it claims that version's PTX:
# a driver refuses any version later than its own.
file(READ ${INPUT} ptx)
string(REGEX REPLACE "\\.version [0-9.]+" ".version 8.0" ptx "${ptx}")
file(WRITE ${OUTPUT} "R\"ptx(${ptx})ptx\"\n")
