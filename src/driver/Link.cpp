#include "driver/Link.h"

#include "abi/gangway_abi.h"
#include "driver/EmulatedMpi.h"
#include "driver/FinalPlans.h"
#include "driver/LargeData.h"
#include "driver/ShapeAdapters.h"
#include "driver/Versions.h"
#include "markers/ExternalCalls.h"
#include "target/Definitions.h"
#include "target/DeviceLink.h"
#include "target/DeviceSection.h"
#include "target/Embed.h"

#include <llvm/BinaryFormat/Magic.h>
#include <llvm/IR/Module.h>
#include <llvm/Object/ELFObjectFile.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

using namespace llvm;

namespace gangway::driver {
namespace {

std::string outputOf(const Options &options) {
  return options.output.empty() ? "a.out" : options.output;
}

void appendToolkitLibraries(Arguments &command, const Options &options) {
  const std::optional<Toolkit> toolkit = findToolkit(installed(""));
  const auto has = [&](StringRef file) {
    return toolkit && sys::fs::exists(toolkit->libraries + "/" + file);
  };
  Arguments folders;
  if (toolkit) {
    folders.push_back(toolkit->libraries);
    append_range(folders, toolkit->moreLibraries);
  }
  for (const std::string &folder : folders)
    command.push_back("-L" + folder);
  command.push_back(installed("lib/libgangway_cudalib.a"));
  for (const std::string &name : options.cudaLibraries) {
    const char *nvtx = has("libnvtx3interop.so") ? "nvtx3interop" : "nvToolsExt";
    command.push_back("-l" + (name == "nvtx" ? nvtx : name));
    if (name == "cusolver") // As with the vendor's compilers, it brings those that it is built on.
      append_range(command, Arguments{"-lcublas", "-lcusparse"});
  }
  if (!options.cudaLibraries.empty())
    for (const std::string &folder : folders)
      append_range(command, Arguments{"-Xlinker", "-rpath", "-Xlinker", folder});
  // Objects from nvcc need CUDA's runtime, and nothing else takes anything from it.
  if (has("libcudart_static.a"))
    command.emplace_back("-lcudart_static");
}

Arguments linkCommand(const Arguments &inputs, const Arguments &extra, const std::string &output,
                      const Options &options) {
  Arguments command{llvmFile("bin/clang++"), "-fuse-ld=lld", "-Qunused-arguments", "-o", output};
  // Whatever its name, this makes lld write its output from memory. If it maps the file, a full
  // disk ends it with a bus error.
  if (none_of(inputs, [](StringRef word) { return word.starts_with("-fuse-ld="); }))
    command.emplace_back("-Wl,--mmap-output-file");
  if (options.shared)
    command.emplace_back("-shared");
  append_range(command, inputs);
  append_range(command, extra);
  // The runtime's reference is weak, which would leave a tool in its archive. In a static runtime
  // this would make it strong.
  if (!options.shared && !options.staticRuntime)
    command.emplace_back("-Wl,--undefined=acc_register_library");
  // The runtime looks for this; see runtime/core/Images.h.
  if (options.personality.vendor)
    command.emplace_back("-Wl,--defsym=gw_has_vendor_names=1");
  // Every language's libraries are offered, so that any command links any objects.
  command.emplace_back("-Wl,-Bdynamic,--as-needed");
  command.push_back(installed("lib/libgangway_heap.a"));
  append_range(command, Arguments{"-L" + installed("lib"), "-Xlinker", "-rpath", "-Xlinker",
                                  installed("lib")});
  command.push_back(installed(options.staticRuntime ? "lib/libgangway.a" : "lib/libgangway.so"));
  append_range(command,
               Arguments{installed("lib/libgangway_quad.a"), "-lflang_rt.runtime", "-latomic"});
  // Programs with no OpenMP directive still time themselves with omp_get_wtime.
  command.push_back(installed("lib/libomp.so"));
  // CMake takes what -mp adds for OpenMP's library, and toolchain files expect it by this name.
  if (options.openMp)
    append_range(command, Arguments{"-L" + installed("compat/lib"), "-lacchost"});
  appendToolkitLibraries(command, options);
  // Before glibc 2.34 these are not part of the C library.
  append_range(command, Arguments{"-lpthread", "-ldl", "-lrt"});
  if (options.verbose) // Build systems learn the libraries from the linker's own command.
    command.emplace_back("-v");
  return command;
}

std::optional<StringRef> sectionOf(const MemoryBuffer &program, StringRef name) {
  if (const auto object = expectedToOptional(object::ObjectFile::createObjectFile(program)))
    for (const object::SectionRef &section : (*object)->sections())
      if (expectedToOptional(section.getName()) == name)
        return expectedToOptional(section.getContents());
  return std::nullopt;
}

bool defines(StringRef path, StringRef symbol) {
  const auto binary = expectedToOptional(object::ObjectFile::createObjectFile(path));
  const auto *file = binary ? dyn_cast<object::ELFObjectFileBase>(binary->getBinary()) : nullptr;
  const auto isIt = [&](const object::ELFSymbolRef &each) {
    return expectedToOptional(each.getName()) == symbol &&
           !(expectedToOptional(each.getFlags()).value_or(0) & object::SymbolRef::SF_Undefined);
  };
  return file && (any_of(file->symbols(), isIt) || any_of(file->getDynamicSymbolIterators(), isIt));
}

/// `trace` is the linker's list of the files that it read.
Arguments sharedLibrariesIn(StringRef trace) {
  Arguments libraries;
  for (const StringRef path : split(trace, '\n'))
    if (file_magic kind; !identify_magic(path, kind) && kind == file_magic::elf_shared_object)
      libraries.push_back(path.str());
  return libraries;
}

/// Whether calls suit their procedures, and libraries' kernels have the routines that the host has.
bool checkAcrossFiles(std::string calls, const std::string &path, const Arguments &libraries,
                      Workspace &workspace) {
  for (const std::string &library : libraries)
    if (const auto bytes = MemoryBuffer::getFile(library, false, /*RequiresNullTerminator=*/false))
      calls += sectionOf(**bytes, externalCallsSection).value_or("");
  const auto isDefined = [&](StringRef symbol) {
    return defines(path, symbol) ||
           any_of(libraries, [&](StringRef library) { return defines(library, symbol); });
  };
  if (!calls.empty())
    checkExternalCalls(calls, isDefined, workspace.diagnostics);
  checkReplacements(path, libraries, workspace.diagnostics);
  return workspace.diagnostics.errorCount() == 0;
}

/// Adds to `objects` what a program for the emulator needs if it uses MPI.
bool addEmulatedMpi(Arguments &objects, const std::string &program, ArrayRef<DeviceUnit> units,
                    const Arguments &libraries, Workspace &workspace) {
  unsigned targets = workspace.options.targets;
  if (!targets)
    for (const DeviceUnit &unit : units)
      targets |= unit.targets;
  if (!(targets & GW_TARGET_EMU))
    return true;
  const SmallString<0> bytes = emulatedMpiObject(program, libraries);
  if (bytes.empty())
    return true;
  const std::optional<std::string> path = workspace.temporary("mpi", "obj");
  return path && workspace.write(objects.emplace_back(*path), bytes);
}

UsageReport usageReport(const Options &options, bool compiles) {
  if (!(options.info & Topic::Regions))
    return UsageReport::Never;
  return compiles ? UsageReport::Always : UsageReport::IfCallsAcrossFiles;
}

GpuOptions gpuOptions(const Options &options) {
  return {.toolkit = findToolkit(installed("")),
          .capabilities = options.capabilities,
          .lineInfo = options.deviceLineInfo,
          .check = options.deviceCheck,
          .ptxInfo = options.devicePtxInfo,
          .keepStem = options.keepDeviceFiles ? outputOf(options) : ""};
}

/// Adds to the first link what can only be made from its outcome.
struct SecondLink {
  const Arguments &inputs;
  const std::string &draft;
  const Arguments &libraries;
  Workspace &workspace;

  bool run(bool replans = true) {
    const Options &options = workspace.options;
    SmallVector<LinkedFile, 0> files;
    if (!files.emplace_back(draft).read(draft, "", workspace.diagnostics))
      return false;
    for (const std::string &library : libraries)
      if (!files.emplace_back(library).read(library, library, workspace.diagnostics))
        return false;
    std::optional<Arguments> added = replans ? compileFinalPlans(files, workspace) : Arguments();
    // libtool would link again any file ending in .o that -v shows.
    const auto image = added ? workspace.temporary("gangway", "obj") : std::nullopt;
    const auto finished = image ? workspace.temporary("gangway", "out") : std::nullopt;
    const auto logFile = finished ? workspace.temporary("gangway", "log") : std::nullopt;
    if (!added || !image || !finished || !logFile)
      return false;
    const bool hasNewPlans = !added->empty();
    const bool compiles =
        any_of(options.inputs, [](const Input &each) { return each.language != Language::Linker; });
    const DeviceLinkOptions deviceLink{.deviceLibrary = installed("lib/gangway/devicelib.bc"),
                                       .output = *image,
                                       .targets = options.targets,
                                       .gpu = gpuOptions(options),
                                       .usage = usageReport(options, hasNewPlans || compiles)};
    added->push_back(*image);
    if (!linkDeviceCode(files, deviceLink, workspace.diagnostics) ||
        !addEmulatedMpi(*added, draft, files[0].units, libraries, workspace))
      return false;
    const Arguments command = linkCommand(inputs, *added, *finished, options);
    if (!hasNewPlans)
      return workspace.run(command) && workspace.deliver(*finished, outputOf(options), true);

    const bool isLinked = workspace.run(command, std::nullopt, *logFile);
    const auto log = workspace.read(*logFile);
    if (!log)
      return false;
    if (isLinked) {
      errs() << log->getBuffer();
      return workspace.deliver(*finished, outputOf(options), true);
    }
    workspace.diagnostics.warning(
        {}, "routines of other files are not inlined, and their loops run in order, since the "
            "code that has them cannot be linked; if objcopy has made symbols local, keep those "
            "with 'gangway' or '.planned.' in their names");
    workspace.diagnostics.note({}, log->getBuffer().split('\n').first);
    return run(false);
  }
};

} // namespace

void showKernels(const std::string &object, Workspace &workspace) {
  const Options &options = workspace.options;
  const bool isAskedFor = options.keepDeviceFiles || options.devicePtxInfo;
  if (!(isAskedFor || (options.info & Topic::Regions)) || !(options.targets & GW_TARGET_GPU) ||
      options.goal != Goal::Object || options.emitLlvm)
    return;
  DeviceLinkOptions alone{.deviceLibrary = installed("lib/gangway/devicelib.bc"),
                          .output = "/dev/null",
                          .targets = GW_TARGET_GPU,
                          .gpu = gpuOptions(options),
                          .usage = usageReport(options, true)};
  if (options.keepDeviceFiles)
    alone.gpu.keepStem = StringRef(object).drop_back(sys::path::extension(object).size());
  Diagnostics unheard(nulls(), "");
  if (LinkedFile file(object);
      !(file.read(object, "", unheard) && linkDeviceCode(file, alone, unheard)) && isAskedFor)
    workspace.diagnostics.warning(
        {}, "the kernels of '" + object +
                "' are not complete by themselves; give -gpu=keep or -gpu=ptxinfo to the link");
}

std::optional<std::string> linkOwnImage(Module &module, Workspace &workspace) {
  GlobalVariable *image = module.getNamedGlobal(GW_IMAGE_SYMBOL);
  auto object = image ? workspace.temporary("gangway", "o") : std::nullopt;
  if (!object)
    return std::nullopt;
  LinkedFile file("");
  const DeviceUnit &unit = file.units.emplace_back(embeddedUnit(module));
  const DeviceLinkOptions alone{.deviceLibrary = installed("lib/gangway/devicelib.bc"),
                                .output = *object,
                                .targets = workspace.options.targets,
                                .gpu = gpuOptions(workspace.options),
                                .isForOneObject = true};
  std::string errors;
  raw_string_ostream out(errors);
  if (Diagnostics held(out, unit.index.source); !linkDeviceCode(file, alone, held)) {
    const auto [place, cause] = StringRef(errors).split('\n').first.split(": error: ");
    workspace.diagnostics.warning(
        {place.str()},
        "despite -gpu=nordc only Gangway can link this object, since its kernels are "
        "not complete by themselves: " +
            cause.split("; ").first);
    return std::nullopt;
  }
  image->setName(ownImageName(unit.id));
  return object;
}

bool link(const Arguments &inputs, Workspace &workspace) {
  const Options &options = workspace.options;
  const auto needsGpu = [](StringRef library) { return library != "nvtx"; };
  if (options.targets && !(options.targets & GW_TARGET_GPU) &&
      any_of(options.cudaLibraries, needsGpu)) {
    workspace.diagnostics.error(
        {},
        "NVIDIA's libraries run only on a GPU; add 'gpu' to the targets, or leave out -cudalib");
    return false;
  }
  const auto draft = workspace.temporary("gangway", "out");
  const auto traceFile = draft ? workspace.temporary("gangway", "trace") : std::nullopt;
  const auto logFile = traceFile ? workspace.temporary("gangway", "log") : std::nullopt;
  if (!draft || !traceFile || !logFile)
    return false;

  // GNU's linker must be asked twice to list the members of archives.
  const Arguments standIn{"-Wl,--trace,--trace,--defsym=" GW_IMAGE_SYMBOL "=__dso_handle"};
  const bool linked =
      workspace.run(linkCommand(inputs, standIn, *draft, options), *traceFile, *logFile);
  const auto log = workspace.read(*logFile);
  const auto trace = workspace.read(*traceFile);
  const auto program = linked ? workspace.read(*draft) : nullptr;
  // An earlier object may be why the link failed, since it may call what the runtime no longer has.
  if (!log || !trace || !checkVersions(trace->getBuffer(), workspace.diagnostics))
    return false;
  // Internal procedures that are arguments need it. GNU's linker grants it, and lld must be asked.
  if (Arguments granted{"-Wl,-z,execstack"};
      !linked && log->getBuffer().contains("requires an executable stack") &&
      !is_contained(inputs, granted.front())) {
    append_range(granted, inputs);
    return link(granted, workspace);
  }
  if (Arguments more = inputs;
      !is_contained(inputs, "-fuse-ld=bfd") && hasFarCommonBlock(trace->getBuffer())) {
    more.emplace_back("-fuse-ld=bfd");
    return link(more, workspace);
  }
  if (Arguments more = inputs; !linked)
    if (const LargeData outcome =
            handleLargeData(log->getBuffer(), trace->getBuffer(), more, workspace);
        outcome != LargeData::NotTheCause)
      return outcome == LargeData::Moved && link(more, workspace);
  const Arguments libraries = sharedLibrariesIn(trace->getBuffer());
  std::string calls(program ? sectionOf(*program, externalCallsSection).value_or("") : "");
  if (options.personality.vendor && !calls.empty()) {
    const bool isAdapted = hasShapeAdapters(inputs);
    Diagnostics unheard(nulls(), "");
    const ShapeMismatches mismatches =
        takeShapeMismatches(calls, isAdapted ? unheard : workspace.diagnostics);
    if (Arguments adapted = inputs; !mismatches.empty() && !isAdapted)
      return addShapeAdapters(adapted, mismatches, workspace) && link(adapted, workspace);
  }
  if (program && !checkAcrossFiles(calls, *draft, libraries, workspace))
    return false;
  if (!program || (!options.targets && !sectionOf(*program, deviceSectionName))) {
    // There is no second link to print the linker's messages. Clang's own line adds nothing.
    for (const StringRef line : split(log->getBuffer(), '\n'))
      if (!line.empty() && !line.contains("linker command failed with exit code"))
        errs() << line << '\n';
    if (!program && log->getBuffer().empty())
      workspace.diagnostics.error({}, "the linker failed, and its messages could not be stored; "
                                      "make room in TMPDIR, or set it to another folder");
    if (!program && log->getBuffer().contains("__cudaRegisterLinkedBinary"))
      workspace.diagnostics.error({}, "an object from 'nvcc -rdc=true' or 'nvcc -dc' needs the "
                                      "object that 'nvcc -dlink' makes of it; Gangway's kernels "
                                      "cannot call its __device__ functions");
    return program && workspace.write(outputOf(options), program->getBuffer(), true);
  }

  return SecondLink{inputs, *draft, libraries, workspace}.run();
}

} // namespace gangway::driver
