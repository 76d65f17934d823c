#include "driver/FlagTable.h"

#include "driver/Configuration.h"
#include "driver/Dependencies.h"
#include "driver/TargetFlags.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSwitch.h>
#include <llvm/TargetParser/X86TargetParser.h>

#include <algorithm>

using namespace llvm;

namespace gangway::driver {
namespace {

using Action = std::function<void(const Use &)>;
using enum Flag::Form;

constexpr unsigned highestLevel = 3;

/// The tools that a flag is handed to.
enum Tools : std::uint8_t {
  C = 1,
  Cxx = 2,
  Fortran = 4,
  Linker = 8,
  Clang = C | Cxx,
  Compilers = Clang | Fortran,
};

void hand(Options &options, unsigned tools, const std::string &word) {
  if (tools & C)
    options.cFlags.push_back(word);
  if (tools & Cxx)
    options.cxxFlags.push_back(word);
  if (tools & Fortran)
    options.fortranFlags.push_back(word);
  if (tools & Linker)
    options.inputs.push_back({word, Language::Linker, false, {}});
}

Action forward(unsigned tools) {
  return [tools](const Use &use) {
    for (const char *word : use.words)
      hand(use.options, tools, word);
  };
}

/// Hands on other words in the flag's stead.
Action translate(unsigned tools, Arguments words) {
  return [tools, words = std::move(words)](const Use &use) {
    for (const std::string &word : words)
      hand(use.options, tools, word);
  };
}

template <typename Member, typename Value = bool>
Action set(Member Options::*member, const Value &value = true) {
  return [=](const Use &use) { use.options.*member = value; };
}

Action store(std::string Options::*member) {
  return [=](const Use &use) { use.options.*member = use.value; };
}

Action both(Action first, Action second) {
  return [first = std::move(first), second = std::move(second)](const Use &use) {
    first(use);
    second(use);
  };
}

Action addTopics(unsigned Options::*member) {
  return [=](const Use &use) {
    for (const StringRef word : split(use.value, ',')) {
      const auto topics = StringSwitch<std::optional<unsigned>>(word)
                              .Cases({"", "all"}, Topic::All)
                              .Cases({"accel", "acc", "stdpar"}, Topic::Regions)
                              .Case("vect", Topic::Vectors)
                              .Cases({"loop", "unroll", "opt"}, Topic::Vectors | Topic::Loops)
                              .Cases({"inline", "autoinline", "ipa"}, Topic::Inlining)
                              // The vendor's other topics, on which there is nothing to say.
                              .Cases({"mp", "par", "ccff", "ftn", "intensity", "lre", "pfo", "stat",
                                      "time", "unified"},
                                     0)
                              .Default(std::nullopt);
      if (!topics)
        use.diagnostics.error({}, "'" + word + "' in '" + use.words.front() +
                                      "' is not one of accel, vect, loop, inline and all");
      use.options.*member |= topics.value_or(0);
    }
  };
}

Action stopAt(Goal goal) {
  return [goal](const Use &use) { use.options.goal = std::min(use.options.goal, goal); };
}

void accept(const Use & /*use*/) {}

void refuse(const Use &use) {
  use.diagnostics.unsupported({}, Twine("the flag '") + use.words.front() + "'");
}

void warnOfNoChecks(const Use &use) {
  use.diagnostics.warning({}, Twine("'") + use.words.front() +
                                  "' adds no checks yet; -acc=emu checks the addresses in kernels");
}

void checkSubscripts(const Use &use) {
  use.options.checksBounds = true;
  use.options.fortranFlags.emplace_back("-fcheck-subscripts");
}

void setOptimisation(const Use &use) {
  unsigned level = 2;
  if (use.value == "g") {
    level = 1;
  } else if (use.value == "fast") {
    use.options.fast = true;
    level = highestLevel;
  } else if (!is_contained({"", "s", "z"}, use.value) && use.value.getAsInteger(10, level)) {
    use.diagnostics.error({}, "'-O" + use.value + "' is not an optimisation level; use -O0 to -O3");
  }
  use.options.optimisation = std::min(level, highestLevel);
}

void setFast(const Use &use) {
  use.options.fast = true;
  use.options.optimisation = highestLevel;
}

void setStandard(const Use &use) {
  if (use.value.contains("++"))
    forward(Cxx)(use);
  else if (use.value == "f2018")
    forward(Fortran)(use);
  // Flang takes every Fortran standard at once, and can check against one only.
  else if (!is_contained({"f95", "f2003", "f2008", "f2023", "gnu", "legacy"}, use.value))
    forward(C)(use);
}

void setOpenMp(const Use &use) {
  if (is_contained(split(use.value, ','), "gpu"))
    use.diagnostics.unsupported({}, "OpenMP on the GPU (-mp=gpu)");
  use.options.openMp = true;
}

void setModuleFolder(const Use &use) {
  hand(use.options, Fortran, "-module-dir");
  hand(use.options, Fortran, use.value.str());
}

void setLanguage(const Use &use) { use.language = use.value == "none" ? "" : use.value; }

void setContraction(const Use &use) {
  if (!is_contained({"fast", "on", "off"}, use.value))
    use.diagnostics.error({}, "-ffp-contract= takes 'fast', 'on' or 'off'");
  else if (use.value == "on")
    use.options.contraction.reset();
  else
    use.options.deviceFma = use.options.contraction.emplace(use.value == "fast");
}

void addFeature(const Use &use) {
  StringRef feature = StringRef(use.words.front()).drop_front(2);
  const char *sign = feature.consume_front("no-") ? "-" : "+";
  SmallVector<StringRef> known;
  X86::getFeaturesForCPU("sapphirerapids", known);
  if (is_contained(known, feature))
    use.options.features.push_back(sign + feature.str());
  else
    use.diagnostics.error({}, "unknown flag '" + StringRef(use.words.front()) +
                                  "'; name the processor with -tp=");
}

void setCodeModel(const Use &use) {
  if (!is_contained({"small", "medium", "large"}, use.value))
    use.diagnostics.error({}, "-mcmodel= takes 'small', 'medium' or 'large'");
  use.options.codeModel = use.value;
}

void setRelease(const Use &use) {
  if (use.value.empty())
    use.options.version = true;
  else
    use.diagnostics.warning({}, "-V" + use.value + " names a release of another compiler; ignored");
}

void setTraps(const Use &use) {
  constexpr std::array<std::pair<StringRef, unsigned>, 8> kinds{{{"inv", 1},
                                                                 {"denorm", 2},
                                                                 {"divz", 4},
                                                                 {"ovf", 8},
                                                                 {"unf", 16},
                                                                 {"inexact", 32},
                                                                 {"fp", 13},
                                                                 {"none", 0}}};
  for (const StringRef item : split(use.value, ',')) {
    const auto *found = find_if(kinds, [&](const auto &kind) { return kind.first == item; });
    if (found == kinds.end())
      use.diagnostics.error({}, "-Ktrap= takes fp, inv, divz, ovf, unf, denorm, inexact or none");
    else
      use.options.traps = found->second ? use.options.traps | found->second : 0;
  }
}

void addDependencyTarget(const Use &use) {
  std::string &targets = use.options.dependencyTargets;
  targets += targets.empty() ? "" : " ";
  targets +=
      StringRef(use.words.front()).starts_with("-MQ") ? quotedForMake(use.value) : use.value.str();
}

void listFlags(const Use &use) {
  for (const Flag &flag : flagTable())
    for (const StringRef spelling : flag.spellings)
      use.options.answer += (spelling + "\n").str();
}

Action answer(const std::string &line) { return set(&Options::answer, line + "\n"); }

/// Hands the linker `-Xlinker word -Xlinker VALUE`.
Action linkerOption(const char *word) {
  return [=](const Use &use) {
    translate(Linker, {"-Xlinker", word, "-Xlinker", use.value.str()})(use);
  };
}

Action vendorStandard(const char *prefix, unsigned tools) {
  return [=](const Use &use) { hand(use.options, tools, (prefix + use.value).str()); };
}

std::vector<Flag> makeTable() {
  const Action noContraction =
      both(set(&Options::contraction, false), set(&Options::deviceFma, false));
  return {
      // What to make.
      {{"-o"}, JoinedOrSeparate, store(&Options::output), " FILE", "Write the result to FILE"},
      {{"-c"}, Alone, stopAt(Goal::Object), "", "Compile, but do not link"},
      {{"-S"}, Alone, stopAt(Goal::Assembly), "", "Write assembly"},
      {{"-E"}, Alone, stopAt(Goal::Preprocess), "", "Only preprocess"},
      {{"-fsyntax-only"}, Alone, stopAt(Goal::CheckSyntax), "", "Only check the sources"},
      {{"-emit-llvm"}, Alone, set(&Options::emitLlvm), "", "With -S or -c, write LLVM IR"},
      {{"-shared"}, Alone, set(&Options::shared), "", "Link a shared library"},
      {{"-x"}, JoinedOrSeparate, setLanguage, " LANGUAGE", "Read later files as c, c++ or f95"},

      // Targets.
      {{"-acc"}, OptionalList, readAccList, "[=LIST]", "OpenACC, for gpu, multicore, host or emu"},
      {{"-fopenacc"}, Alone, readAccList},
      {{"-noacc"}, Alone, set(&Options::openAcc, false), "", "Ignore OpenACC directives"},
      {{"-ta="}, Joined, readAcceleratorList, "LIST", "OpenACC, for tesla, multicore or host"},
      {{"-stdpar"}, OptionalList, readStandardParallelism, "[=LIST]", "Also offload DO CONCURRENT"},
      {{"-target="}, Joined, readTargetList},
      {{"-gpu="}, Joined, readGpuList, "LIST", "Device options, such as cc80,cc90,lineinfo"},
      {{"-cuda", "-Mcuda"}, OptionalList, readCudaList, "[=LIST]", "CUDA Fortran; emu emulates"},
      {{"-cudalib", "-Mcudalib"},
       OptionalList,
       readLibraryList,
       "=LIST",
       "Link NVIDIA's libraries, such as cublas,cufft"},
      {{"-lnvToolsExt", "-lnvhpcwrapnvtx"},
       Alone,
       [](const Use &use) { use.options.cudaLibraries.emplace_back("nvtx"); }},
      {{"-mp"}, OptionalList, setOpenMp, "", "OpenMP on the host"},
      {{"-fopenmp"}, Alone, setOpenMp},
      {{"-nomp", "-Mnoopenmp"}, Alone, set(&Options::openMp, false)},
      {{"-Minfo"},
       OptionalList,
       addTopics(&Options::info),
       "[=accel,vect,loop,inline,all]",
       "Report what was done with each region and loop"},
      {{"-Mneginfo"},
       OptionalList,
       addTopics(&Options::negativeInfo),
       "[=LIST]",
       "Report what could not be done, and why"},
      {{"-Msafeptr"}, OptionalList, set(&Options::safePointers), "", "Pointers never alias"},

      // Code generation.
      {{"-O"},
       Joined,
       setOptimisation,
       "LEVEL",
       "Optimise, 0 to 3; the default is 2, or 0 with -g"},
      {{"-fast", "-fastsse"}, Alone, setFast, "", "-O3 with fused multiply-add, for this CPU"},
      {{"-tp"}, EqualsOrSeparate, readProcessor, "=CPU", "Compile for CPU; px is any x86-64"},
      {{"-march="}, Joined, readProcessor},
      {{"-g", "-g1", "-g2", "-g3", "-ggdb", "-ggdb3"},
       Alone,
       both(set(&Options::debug), set(&Options::debugLowersOptimisation)),
       "",
       "Keep debugging information"},
      {{"-gopt"}, Alone, set(&Options::debug)},
      {{"-g0"},
       Alone,
       both(set(&Options::debug, false), set(&Options::debugLowersOptimisation, false))},
      {{"-fPIC", "-fpic", "-KPIC", "-Kpic", "-Mpic"},
       Alone,
       set(&Options::positionIndependent),
       "",
       "Compile for a shared library"},
      {{"-mcmodel="}, Joined, setCodeModel, "MODEL", "medium allows static data above 2 GB"},
      {{"-Mnofma", "-Kieee"}, Alone, noContraction, "", "Never fuse a multiply and an add"},
      {{"-Mfma"}, Alone, both(set(&Options::contraction), set(&Options::deviceFma))},
      {{"-ffp-contract="}, Joined, setContraction},
      {{"-Mflushz"}, Alone, set(&Options::flushToZero)},
      {{"-Mnoflushz"}, Alone, set(&Options::flushToZero, false)},
      {{"-Mdaz"}, Alone, set(&Options::denormalsAreZero)},
      {{"-Mnodaz"}, Alone, set(&Options::denormalsAreZero, false)},
      {{"-Ktrap="},
       Joined,
       setTraps,
       "LIST",
       "End the program at floating-point exceptions on the host"},
      {{"-mavx", "-msse", "-mssse3", "-mfma", "-mno-avx", "-mno-fma"}, Joined, addFeature},
      {{"-ffunction-sections"}, Alone, set(&Options::functionSections)},
      {{"-fdata-sections"}, Alone, set(&Options::dataSections)},
      {{"-ffast-math", "-fwrapv"}, Alone, forward(Compilers)},

      // The preprocessor.
      {{"-I"}, JoinedOrSeparate, forward(Compilers), " DIR", "Search DIR for headers and modules"},
      {{"-D"}, JoinedOrSeparate, forward(Compilers), " NAME[=VALUE]", "Define a macro"},
      {{"-U"}, JoinedOrSeparate, forward(Compilers), " NAME", "Undefine a macro"},
      {{"-P", "-dM"}, Alone, forward(Compilers)},
      {{"-isystem", "-iquote", "-idirafter", "-include", "-imacros"},
       JoinedOrSeparate,
       forward(Clang)},
      {{"-nostdinc", "-dD", "-H", "-MG"}, Alone, forward(Clang)},
      {{"-MP"}, Alone, both(set(&Options::phonyDependencies), forward(Clang))},
      {{"-M", "-MM"},
       Alone,
       both(both(stopAt(Goal::Preprocess), set(&Options::listsDependencies)), forward(Clang))},
      {{"-MD", "-MMD"},
       Alone,
       both(set(&Options::writesDependencies), forward(Clang)),
       "",
       "Write a file's dependencies for make"},
      {{"-MF"}, JoinedOrSeparate, both(store(&Options::dependencyFile), forward(Clang))},
      {{"-MT", "-MQ"}, JoinedOrSeparate, both(addDependencyTarget, forward(Clang))},
      {{"-Wp,"}, Joined, forward(Clang)},

      // C and C++.
      {{"-std="}, Joined, setStandard, "STANDARD", "The language standard, such as c11 or c++17"},
      {{"--c++"}, Joined, vendorStandard("-std=gnu++", Cxx)},
      {{"-c89"}, Alone, translate(C, {"-std=gnu89"})},
      {{"-c99", "-c9x"}, Alone, translate(C, {"-std=gnu99"})},
      {{"-c11", "-c1x"}, Alone, translate(C, {"-std=gnu11"})},
      {{"-c17", "-c18"}, Alone, translate(C, {"-std=gnu17"})},
      {{"--no_exceptions"}, Alone, translate(Cxx, {"-fno-exceptions"})},
      {{"-Mnobuiltin"}, Alone, translate(Clang, {"-fno-builtin"})},
      {{"-Mnostdinc"}, Alone, translate(Clang, {"-nostdinc"})},
      {{"-Mwritable-strings"}, Alone, translate(Clang, {"-fwritable-strings"})},
      {{"-Muchar"}, Alone, translate(Clang, {"-funsigned-char"})},
      {{"-alias=traditional"}, Alone, translate(Clang, {"-fno-strict-aliasing"})},
      {{"--restrict"}, Alone, translate(Cxx, {"-Drestrict=__restrict"})},
      {{"-fvisibility=", "-fdiagnostics-color", "-ftemplate-depth",
        "-fmacro-prefix-map=", "-ffile-prefix-map=", "-fdebug-prefix-map=", "-fcf-protection",
        "-fconstexpr-", "-ferror-limit=", "-fno-builtin", "-fstack-protector"},
       Joined,
       forward(Clang)},
      {{"-ansi",
        "-fcommon",
        "-fno-common",
        "-fexceptions",
        "-fno-exceptions",
        "-frtti",
        "-fno-rtti",
        "-fstrict-aliasing",
        "-fno-strict-aliasing",
        "-fsigned-char",
        "-funsigned-char",
        "-fomit-frame-pointer",
        "-fno-omit-frame-pointer",
        "-fno-inline",
        "-fvisibility-inlines-hidden",
        "-fno-stack-protector",
        "-fmath-errno",
        "-fno-math-errno",
        "-fgnu89-inline",
        "-fno-diagnostics-color",
        "-fstack-clash-protection",
        "-fno-plt",
        "-fpermissive",
        "-fopenmp-simd"},
       Alone,
       forward(Clang)},

      // Fortran.
      {{"-module"}, Separate, setModuleFolder, " DIR", "Write modules to DIR, and search it"},
      {{"-module="}, Joined, setModuleFolder},
      {{"-J", "-module-dir"}, JoinedOrSeparate, setModuleFolder},
      {{"-Mpreprocess", "-cpp"}, Alone, translate(Fortran, {"-cpp"}), "", "Preprocess any Fortran"},
      {{"-Mfree", "-Mfreeform", "-ffree-form"},
       Alone,
       translate(Fortran, {"-ffree-form"}),
       "",
       "Fortran is in free form"},
      {{"-Mfixed", "-Mnofree", "-Mnofreeform", "-ffixed-form"},
       Alone,
       translate(Fortran, {"-ffixed-form"}),
       "",
       "Fortran is in fixed form"},
      {{"-Mextend"}, Alone, translate(Fortran, {"-ffixed-line-length=132"})},
      {{"-r8", "-Mr8"},
       Alone,
       translate(Fortran, {"-fdefault-real-8", "-fdefault-double-8"}),
       "",
       "The default real has 8 bytes"},
      {{"-i8", "-Mi8"},
       Alone,
       translate(Fortran, {"-fdefault-integer-8"}),
       "",
       "The default integer has 8 bytes"},
      {{"-Mbyteswapio", "-byteswapio"}, Alone, translate(Fortran, {"-fconvert=swap"})},
      {{"-Mbackslash"}, Alone, translate(Fortran, {"-fno-backslash"})},
      {{"-Mnobackslash"}, Alone, translate(Fortran, {"-fbackslash"})},
      {{"-Mdclchk"}, Alone, translate(Fortran, {"-fimplicit-none"})},
      {{"-Msave"}, Alone, translate(Fortran, {"-fno-automatic"})},
      {{"-Mstack_arrays"}, Alone, translate(Fortran, {"-fstack-arrays"})},
      {{"-Mallocatable=95"}, Alone, translate(Fortran, {"-fno-realloc-lhs"})},
      {{"-Mallocatable=03"}, Alone, translate(Fortran, {"-frealloc-lhs"})},
      {{"-Mstandard"}, Alone, translate(Fortran, {"-pedantic"})},
      {{"-ffree-line-length-"}, Joined, accept},
      {{"-ffixed-line-length", "-fconvert="}, Joined, forward(Fortran)},
      {{"-nocpp", "-fdefault-real-8", "-fdefault-double-8", "-fdefault-integer-8", "-fbackslash",
        "-fimplicit-none", "-fno-automatic", "-fstack-arrays", "-fno-underscoring"},
       Alone,
       forward(Fortran)},

      // Linking.
      {{"-L"}, JoinedOrSeparate, forward(Linker), " DIR", "Search DIR for libraries"},
      {{"-l"}, JoinedOrSeparate, forward(Linker), " NAME", "Link a library"},
      {{"-Wl,"}, Joined, forward(Linker), "LIST", "Pass flags to the linker"},
      {{"-R"}, JoinedOrSeparate, linkerOption("-rpath")},
      {{"-soname"}, Separate, linkerOption("-soname")},
      {{"-fuse-ld="}, Joined, forward(Linker)},
      {{"-Xlinker", "-rpath", "-z", "-u"}, Separate, forward(Linker)},
      {{"-s", "-pie", "-no-pie", "-rdynamic", "-static-libgcc", "-static-libstdc++"},
       Alone,
       forward(Linker)},
      {{"-Bstatic"}, Alone, translate(Linker, {"-Wl,-Bstatic"})},
      {{"-Bdynamic"}, Alone, translate(Linker, {"-Wl,-Bdynamic"})},
      {{"-Bsymbolic"}, Alone, translate(Linker, {"-Wl,-Bsymbolic"})},
      {{"-pthread"}, Alone, forward(Clang | Linker)},
      {{"-static-gangway", "-static-nvidia", "-Bstatic_pgi"},
       Alone,
       set(&Options::staticRuntime),
       "",
       "Put Gangway's runtime in the program"},

      // Messages.
      {{"-W"}, Joined, forward(Clang), "WARNING", "Control a C or C++ warning"},
      {{"-Werror"}, Alone, forward(Compilers)},
      {{"-pedantic"}, Alone, forward(Compilers)},
      {{"--pedantic"}, Alone, translate(Compilers, {"-pedantic"})},
      {{"-pedantic-errors"}, Alone, forward(Clang)},
      {{"-w", "-silent", "--no_warnings", "-Minform=severe", "-Minform=fatal"},
       Alone,
       both(set(&Options::hideWarnings), translate(Compilers, {"-w"})),
       "",
       "Print no warnings"},
      {{"-v"}, Alone, set(&Options::verbose), "", "Print each command that is run"},
      {{"--print-after="},
       Joined,
       store(&Options::printAfter),
       "STAGE",
       "Print the IR after a stage, or 'plan', or 'all'"},
      {{"--version"}, Alone, set(&Options::version), "", "Print the version"},
      {{"-dumpversion"}, Alone, answer(version)},
      {{"-dumpmachine"}, Alone, answer("x86_64-pc-linux-gnu")},
      {{"--list-flags"}, Alone, listFlags, "", "Print every flag's name"},
      {{"-noswitcherror"}, Alone, set(&Options::toleratesUnknownFlags)},
      {{"--diag_suppress", "--diag_remark", "--diag_warning"}, EqualsOrSeparate, accept},
      {{"--display_error_number", "-fmax-errors", "-Mnofprelaxed", "-Mnofpapprox"},
       OptionalList,
       accept},
      {{"-V"}, Joined, setRelease},
      {{"--help", "-help"}, Alone, set(&Options::help), "", "Print this text"},

      // These ask for what is always so: every language's runtime is linked, locals are on the
      // stack, sizes have 64 bits, and lines have any length.
      {{"-m64",
        "-fPIE",
        "-fpie",
        "-pipe",
        "-c++libs",
        "-fortranlibs",
        "-pgf90libs",
        "-lpgacc",
        "-Mrecursive",
        "-frecursive",
        "-Mlarge_arrays",
        "-Mcray=pointer",
        "-fcray-pointer",
        "-r4",
        "-i4",
        "--gnu_extensions",
        "-Minform=warn",
        "-Minform=inform",
        "-Mnobounds",
        "-Knoieee",
        "-pgc++libs",
        "-acclibs",
        "-cudaforlibs",
        "-Mnomain",
        "-Mnosave",
        "-Mnodclchk",
        "-Mnostack_arrays",
        "-Mnostandard",
        "-Munixlogical",
        "-Mnoupcase",
        "-Mnosecond_underscore",
        "-Mschar",
        "-Mbuiltin",
        "-alias=ansi",
        "--exceptions",
        "-Mdwarf2",
        "-Mdwarf3",
        "-Mdepchk",
        "-Msignextend",
        "-Mlfs",
        "-Mreentrant",
        "-Miomutex",
        "-Mvarargs",
        "-Mdalign",
        "-Melf",
        "-Mnodefaultunit",
        "-Mnolist",
        "-Mnolarge_arrays",
        "--gnu",
        "-Mllvm"},
       Alone,
       accept},
      // Tuning that changes no result, and that LLVM decides for itself.
      {{"-Minline",
        "-Mautoinline",
        "-Mnoautoinline",
        "-Mipa",
        "-Mnoipa",
        "-Mvect",
        "-Mnovect",
        "-Munroll",
        "-Mnounroll",
        "-Mprefetch",
        "-Mcache_align",
        "-Mlre",
        "-Mnouniform",
        "-Mfprelaxed",
        "-Mfpapprox",
        "-Mframe",
        "-Mnoframe",
        "-Mlist",
        "-traceback",
        "-Minstrument",
        "-Mnoinline",
        "-Mnolre",
        "-Mnoprefetch",
        "-Mzerotrip",
        "-Msmart",
        "-Mpre",
        "-mtune",
        "-funroll-loops",
        "-ftree-vectorize",
        "-finline-functions",
        "-Mconcur",
        "-Mnodepchk",
        "-Mscalarsse",
        "-Msmartalloc",
        "-Mmovnt",
        "-Mnomovnt",
        "-Mfpmisalign",
        "-Muniform",
        "-Mnopre",
        "-Mnozerotrip",
        "-Mprof",
        "-Mpfi",
        "-Mpfo",
        "-flto",
        "-nvmalloc"},
       OptionalList,
       accept},
      // Checks that a correct program passes.
      {{"-Mbounds", "-C"}, Alone, checkSubscripts, "", "Check subscripts, in kernels too"},
      {{"-Mchkptr", "-Mchkstk", "-Mchkfpstk"}, Alone, warnOfNoChecks},
      // These change behaviour, so they cannot be ignored.
      {{"-Mupcase", "-Msecond_underscore", "-Mfcon", "-fsanitize", "-static", "-m32", "-pg"},
       OptionalList,
       refuse},
  };
}

} // namespace

ArrayRef<Flag> flagTable() {
  static const std::vector<Flag> table = makeTable();
  return table;
}

} // namespace gangway::driver
