#!/usr/bin/python3
"""Prints the source of the Fortran modules for cuBLAS, cuFFT and cuRAND.

The routines differ only in their lists of arguments. An argument is written `name` or `name:type`,
where the type is a key of TYPES, or T for the routine's own type of number and R for its real part.
The default is `int`. It is passed by value, unless the type ends in `&`, for a scalar by address,
or `*`, for an array of any rank. Data may be on the device, managed, or named in `host_data`.
"""

from typing import NamedTuple

TYPES = {
    "int": "integer(4)", "long": "integer(8)", "char": "character(1)", "any": "integer(4)",
    "S": "real(4)", "D": "real(8)", "C": "complex(4)", "Z": "complex(8)",
    "handle": "type(cublasHandle)", "generator": "type(curandGenerator)",
    "pointer": "type(c_devptr)", "count": "integer(8)",
}  # fmt: skip
REAL_PART = {"S": "S", "D": "D", "C": "S", "Z": "D"}


def declaration(argument: str, data: str) -> str:
    name, _, kind = argument.partition(":")
    base = kind.rstrip("&*") or "int"
    start = TYPES[base]
    if base == "count":  # An integer of any kind, which runtime/cudalib reads.
        return f"{start}, dimension(..), intent(in) :: {name}\n!dir$ ignore_tkr (k) {name}"
    if kind.endswith("&"):
        return f"{start} :: {name}\n!dir$ ignore_tkr (d) {name}"
    if not kind.endswith("*"):
        any_kind = f"\n!dir$ ignore_tkr (k) {name}" * (base in ("int", "long"))  # As under -i8.
        return f"{start}, value :: {name}{any_kind}"
    ignored = "r" + ("tk" if base == "any" else "") + ("d" if data == "anywhere" else "")
    start += ", device" * (data == "device")
    return f"{start} :: {name}(*)\n!dir$ ignore_tkr ({ignored}) {name}"


def interface(
    name: str, arguments: str, symbol: str = "", result: str = "int", data: str = "anywhere"
) -> str:
    """An interface body for a C function, or with no `symbol` for one of the same name."""
    words = arguments.split()
    kind = "function" if result else "subroutine"
    dummies = ", ".join(word.partition(":")[0] for word in words)
    lines = [f"{TYPES.get(result, '')} {kind} {name}({dummies}) bind(c, name='{symbol or name}')"]
    lines += ["import", *(declaration(word, data) for word in words)]
    return "\n".join([*lines, f"end {kind}"])


def block(*bodies: str, generic: str = "") -> str:
    return "\n".join([f"interface {generic}", *bodies, "end interface"])


def constants(prefix: str, text: str) -> str:
    """`text` has names, each worth one more than the last unless it ends in `=value`."""
    lines = []
    value = -1
    for word in text.split():
        name, _, given = word.partition("=")
        value = int(given, 0) if given else value + 1
        lines.append(f"integer(4), parameter :: {prefix}{name} = {value}")
    return "\n".join(lines)


def module(name: str, uses: str, *parts: str) -> str:
    return "\n".join([f"module {name}", uses, "implicit none", *parts, "end module"])


def handle_type(name: str) -> str:
    return f"type, bind(c) :: {name}\ninteger(8) :: handle\nend type"


class Blas(NamedTuple):
    names: str  # The letter after `=` is the type, where that is not the first.
    arguments: str
    result: str = ""


def each(letters: str, stem: str) -> str:
    return " ".join(letter + stem for letter in letters)


X, Y, A, B, C = "x:T* incx", "y:T* incy", "a:T* lda", "b:T* ldb", "c:T* ldc"
SCALED = f"alpha:T {A} {X} beta:T {Y}"
PRODUCT = f"alpha:T {A} {B} beta:T {C}"
TRIANGLE = "uplo:char trans:char diag:char"
BLAS = [
    Blas("Isamax=S Idamax=D Icamax=C Izamax=Z", f"n {X}", "int"),
    Blas("Isamin=S Idamin=D Icamin=C Izamin=Z", f"n {X}", "int"),
    Blas("Sasum Dasum Scasum=C Dzasum=Z Snrm2 Dnrm2 Scnrm2=C Dznrm2=Z", f"n {X}", "R"),
    Blas("Sdot Ddot Cdotu Cdotc Zdotu Zdotc", f"n {X} {Y}", "T"),
    Blas(each("SDCZ", "axpy"), f"n alpha:T {X} {Y}"),
    Blas(each("SDCZ", "copy") + " " + each("SDCZ", "swap"), f"n {X} {Y}"),
    Blas(each("SDCZ", "scal"), f"n alpha:T {X}"),
    Blas("Csscal Zdscal", f"n alpha:R {X}"),
    Blas("Srot Drot", f"n {X} {Y} c:T s:T"),
    Blas(each("SDCZ", "gemv"), f"trans:char m n {SCALED}"),
    Blas(each("SDCZ", "gbmv"), f"trans:char m n kl ku {SCALED}"),
    Blas("Ssymv Dsymv Chemv Zhemv", f"uplo:char n {SCALED}"),
    Blas("Sger Dger Cgeru Cgerc Zgeru Zgerc", f"m n alpha:T {X} {Y} {A}"),
    Blas("Ssyr Dsyr Cher Zher", f"uplo:char n alpha:R {X} {A}"),
    Blas(each("SDCZ", "trmv") + " " + each("SDCZ", "trsv"), f"{TRIANGLE} n {A} {X}"),
    Blas(each("SDCZ", "gemm"), f"transa:char transb:char m n k {PRODUCT}"),
    Blas(each("SDCZ", "symm") + " Chemm Zhemm", f"side:char uplo:char m n {PRODUCT}"),
    Blas(each("SDCZ", "syrk"), f"uplo:char trans:char n k alpha:T {A} beta:T {C}"),
    Blas("Cherk Zherk", f"uplo:char trans:char n k alpha:R {A} beta:R {C}"),
    Blas(each("SDCZ", "syr2k"), f"uplo:char trans:char n k {PRODUCT}"),
    Blas("Cher2k Zher2k", f"uplo:char trans:char n k alpha:T {A} {B} beta:R {C}"),
    Blas(each("SDCZ", "trmm"), f"side:char {TRIANGLE} m n alpha:T {A} {B}"),
    Blas(each("SDCZ", "trsm"), f"side:char {TRIANGLE} m n alpha:T {A} {B}"),
]  # fmt: skip
# These have only the form with a handle, for each of the four types.
BLAS_EXTENSIONS = {
    "geam": f"transa transb m n alpha:T& {A} beta:T& {B} {C}",
    "dgmm": f"mode m n {A} {X} {C}",
    "gemmBatched": "transa transb m n k alpha:T& a:pointer* lda b:pointer* ldb beta:T& "
    "c:pointer* ldc batchCount",
    "gemmStridedBatched": f"transa transb m n k alpha:T& {A} strideA:long {B} strideB:long "
    f"beta:T& {C} strideC:long batchCount",
    "getrfBatched": "n a:pointer* lda ipvt:int* info:int* batchCount",
    "getriBatched": "n a:pointer* lda ipvt:int* c:pointer* ldc info:int* batchCount",
    "getrsBatched": "trans n nrhs a:pointer* lda ipvt:int* b:pointer* ldb info:any* batchCount",
    "trsmBatched": "side uplo trans diag m n alpha:T& a:pointer* lda b:pointer* ldb batchCount",
}


def typed(text: str, letter: str) -> str:
    return text.replace(":T", f":{letter}").replace(":R", f":{REAL_PART[letter]}")


def host_blas(name: str, arguments: str, result: str) -> str:
    """The routine of the system's BLAS, which the same generic name gives for host data."""
    words = [word.partition(":") for word in arguments.split()]
    kind = "function" if result else "subroutine"
    lines = [f"{TYPES.get(result, '')} {kind} {name}({', '.join(word[0] for word in words)})"]
    for dummy, _, given in words:
        is_array = given.endswith("*")
        lines.append(f"{TYPES[given.rstrip('*') or 'int']} :: {dummy}{'(*)' * is_array}")
        lines += [f"!dir$ ignore_tkr (r) {dummy}"] * is_array
    return "\n".join([*lines, f"end {kind}"])


def cublas() -> list[str]:
    common: list[str] = []
    legacy: list[str] = []
    current: list[str] = []
    for routine in BLAS:
        for word in routine.names.split():
            name, _, letter = word.partition("=")
            letter = letter or name[0]
            arguments = typed(routine.arguments, letter)
            result = typed(":" + routine.result, letter)[1:]
            full = f"cublas{name}"
            on_device = interface(full, arguments, result=result, data="device")
            legacy += [block(on_device, host_blas(name, arguments, result), generic=name)]
            # With a handle, options are integers, and scalars and the result go by address.
            words = [word.removesuffix(":char") for word in arguments.split()]
            words = [word + "&" * (word[-2:-1] == ":") for word in words]
            words += [f"res:{result}&"] * bool(result)
            words += typed(C, letter).split() * name.endswith("trmm")  # This form is not in place.
            common += [interface(f"{full}_v2", " ".join(["h:handle", *words]))]
            current += [f"generic :: {full} => {full}_v2"]
    for stem, arguments in BLAS_EXTENSIONS.items():
        common += [interface(f"cublas{t}{stem}", typed(f"h:handle {arguments}", t)) for t in "SDCZ"]
    for name, arguments in {
        "Create": "h:handle&", "Destroy": "h:handle", "GetVersion": "h:handle version:int&",
        "SetStream": "h:handle stream:long", "GetStream": "h:handle stream:long&",
        "SetPointerMode": "h:handle mode", "GetPointerMode": "h:handle mode:int&",
    }.items():  # fmt: skip
        common += [interface(f"cublas{name}", arguments, f"cublas{name}_v2")]
    vector = "n elemsize x:any* incx y:any* incy"
    matrix = "rows cols elemsize a:any* lda b:any* ldb"
    for name, arguments in {
        "SetMathMode": "h:handle mode", "GetMathMode": "h:handle mode:int&", "Init": "",
        "Shutdown": "", "GetError": "", "SetKernelStream": "stream:long", "SetVector": vector,
        "GetVector": vector, "SetMatrix": matrix, "GetMatrix": matrix,
    }.items():  # fmt: skip
        common += [interface(f"cublas{name}", arguments)]
    shared = module(
        "gangway_cublas",
        "use, intrinsic :: __fortran_builtins, only: c_devptr => __builtin_c_devptr",
        handle_type("cublasHandle"),
        constants("CUBLAS_STATUS_", "SUCCESS NOT_INITIALIZED ALLOC_FAILED=3 INVALID_VALUE=7 "
                  "ARCH_MISMATCH MAPPING_ERROR=11 EXECUTION_FAILED=13 INTERNAL_ERROR "
                  "NOT_SUPPORTED"),
        constants("CUBLAS_", "OP_N OP_T OP_C FILL_MODE_LOWER=0 FILL_MODE_UPPER DIAG_NON_UNIT=0 "
                  "DIAG_UNIT SIDE_LEFT=0 SIDE_RIGHT POINTER_MODE_HOST=0 POINTER_MODE_DEVICE "
                  "DEFAULT_MATH=0 TENSOR_OP_MATH PEDANTIC_MATH TF32_TENSOR_OP_MATH"),
        block(*common),
    )  # fmt: skip
    uses = "use gangway_cublas"
    return [shared, module("cublas", uses, *legacy), module("cublas_v2", uses, *current)]


def cufft() -> str:
    # Their sizes are in C's order, as they are in the vendor's module.
    shapes = {
        "1d": "nx ffttype batch", "2d": "nx ny ffttype", "3d": "nx ny nz ffttype",
        "Many": "rank n:int* inembed:any* istride idist onembed:any* ostride odist ffttype batch",
    }  # fmt: skip
    routines = {
        "Create": "plan:int&", "Destroy": "plan", "SetStream": "plan stream:long",
        "SetWorkArea": "plan workArea:any*", "SetAutoAllocation": "plan autoAllocate",
        "GetSize": "plan workSize:long&", "GetVersion": "version:int&",
    }  # fmt: skip
    for shape, arguments in shapes.items():
        routines[f"Plan{shape}"] = f"plan:int& {arguments}"
        routines[f"MakePlan{shape}"] = f"plan {arguments} workSize:long&"
        routines[f"GetSize{shape}"] = f"plan {arguments} workSize:long&"
        routines[f"Estimate{shape}"] = f"{arguments} workSize:long&"
    bodies = [interface(f"cufft{name}", arguments) for name, arguments in routines.items()]
    # Only the precision counts, so that a transform may be in place.
    inputs = {"C2C": "C", "Z2Z": "Z", "R2C": "S", "C2R": "C", "D2Z": "D", "Z2D": "Z"}
    for name, letter in inputs.items():
        direction = " direction" * (name[0] == name[2])
        body = interface(f"cufftExec{name}", f"plan idata:{letter}* odata:any*{direction}")
        bodies += [body.replace("(rd) idata", "(trd) idata")]
    return module(
        "cufft", "",
        constants("CUFFT_", "SUCCESS INVALID_PLAN ALLOC_FAILED INVALID_TYPE INVALID_VALUE "
                  "INTERNAL_ERROR EXEC_FAILED SETUP_FAILED INVALID_SIZE UNALIGNED_DATA FORWARD=-1 "
                  "INVERSE=1 R2C=0x2a C2R=0x2c C2C=0x29 D2Z=0x6a Z2D=0x6c Z2Z=0x69"),
        block(*bodies),
    )  # fmt: skip


def curand() -> str:
    def counted(name: str, arguments: str) -> str:
        return interface(f"gw_curand{name}", f"g:generator {arguments}")

    generics = {
        "Generate": {"": "int", "LongLong": "long", "Uniform": "S", "UniformDouble": "D"},
        "GenerateNormal": {"": "S", "Double": "D"},
        "GenerateLogNormal": {"": "S", "Double": "D"},
    }
    parts = []
    for generic, specifics in generics.items():
        shape = " mean:{0} stddev:{0}" * generic.endswith("Normal")
        bodies = [counted(generic + suffix, f"array:{kind}* num:count{shape.format(kind)}")
                  for suffix, kind in specifics.items()]  # fmt: skip
        parts += [block(*bodies, generic=f"curand{generic}")]
        parts += [f"generic :: curand{generic}{suffix} => gw_curand{generic}{suffix}"
                  for suffix in specifics if suffix]  # fmt: skip
    parts += [
        "generic :: curandGenerateUniform => gw_curandGenerateUniformDouble",
        "generic :: curandGenerate => gw_curandGenerateNormal, gw_curandGenerateNormalDouble",
    ]
    for name in ("SetPseudoRandomGeneratorSeed", "SetGeneratorOffset", "SetStream"):
        parts += [block(counted(name, "value:count"), generic=f"curand{name}")]
    plain = {
        "CreateGenerator": "g:generator& rng", "CreateGeneratorHost": "g:generator& rng",
        "DestroyGenerator": "g:generator", "SetGeneratorOrdering": "g:generator order",
        "SetQuasiRandomGeneratorDimensions": "g:generator num", "GenerateSeeds": "g:generator",
        "GetVersion": "version:int&",
    }  # fmt: skip
    return module(
        "curand", "", handle_type("curandGenerator"),
        constants("CURAND_STATUS_", "SUCCESS VERSION_MISMATCH=100 NOT_INITIALIZED "
                  "ALLOCATION_FAILED TYPE_ERROR OUT_OF_RANGE LENGTH_NOT_MULTIPLE "
                  "LAUNCH_FAILURE=201"),
        constants("CURAND_RNG_", "PSEUDO_DEFAULT=100 PSEUDO_XORWOW PSEUDO_MRG32K3A=121 "
                  "PSEUDO_MTGP32=141 PSEUDO_MT19937 PSEUDO_PHILOX4_32_10=161 QUASI_DEFAULT=200 "
                  "QUASI_SOBOL32 QUASI_SCRAMBLED_SOBOL32 QUASI_SOBOL64 QUASI_SCRAMBLED_SOBOL64"),
        constants("CURAND_ORDERING_", "PSEUDO_BEST=100 PSEUDO_DEFAULT PSEUDO_SEEDED "
                  "QUASI_DEFAULT=201"),
        block(*(interface(f"curand{name}", arguments) for name, arguments in plain.items())),
        *parts,
    )  # fmt: skip


if __name__ == "__main__":
    print(*cublas(), cufft(), curand(), sep="\n\n")
