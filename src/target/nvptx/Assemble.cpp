#include "target/nvptx/Steps.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Program.h>
#include <llvm/Support/Signals.h>

#include <deque>

using namespace llvm;

namespace gangway::nvptx {
namespace {

/// A private file that is removed afterwards, or on a signal.
class Temporary {
public:
  explicit Temporary(StringRef extension)
      : error(sys::fs::createTemporaryFile("gangway", extension, path)) {
    sys::RemoveFileOnSignal(path);
  }
  Temporary(const Temporary &) = delete;
  Temporary &operator=(const Temporary &) = delete;
  ~Temporary() {
    std::ignore = sys::fs::remove(path);
    sys::DontRemoveFileOnSignal(path);
  }

  [[nodiscard]] std::string read() const {
    const auto buffer = MemoryBuffer::getFile(path);
    return buffer ? (*buffer)->getBuffer().str() : "";
  }

  SmallString<0> path;
  std::error_code error;
};

class Job {
public:
  Job(Assembly &assembly, const GpuOptions &options) : assembly(assembly), options(options) {
    for (const Temporary *file : {&input, &output, &log})
      if (file->error)
        problem = "cannot create a temporary file: " + file->error.message();
    if (!problem.empty())
      return;
    if (Error error = writeToOutput(input.path, [&](raw_ostream &out) {
          out << assembly.ptx;
          return Error::success();
        })) {
      problem = toString(std::move(error));
      return;
    }
    const std::string architecture = "--gpu-name=sm_" + utostr(assembly.capability);
    SmallVector<StringRef> command{options.toolkit->ptxas, architecture, input.path, "-o",
                                   output.path};
    if (!options.contract)
      command.push_back("--fmad=false");
    if (options.lineInfo)
      command.push_back("--generate-line-info");
    if (options.ptxInfo)
      command.push_back("--verbose");
    process = sys::ExecuteNoWait(command[0], command, std::nullopt,
                                 {StringRef(), log.path.str(), log.path.str()}, 0, &problem);
  }

  bool finish(Diagnostics &diagnostics) {
    const int status = process.Pid ? sys::Wait(process, std::nullopt, &problem).ReturnCode : -1;
    const std::string text = log.read();
    if (status == 0) {
      assembly.cubin = output.read();
      if (options.ptxInfo)
        errs() << text;
      return true;
    }
    // Each toolkit assembles for a window of cards. The driver compiles PTX for the others.
    if (StringRef(text).contains("is not defined for option 'gpu-name'"))
      return true;
    diagnostics.error({}, "'" + options.toolkit->ptxas + "' could not assemble the kernels for cc" +
                              Twine(assembly.capability) + ": " + StringRef(problem + text).trim());
    return false;
  }

private:
  Assembly &assembly;
  const GpuOptions &options;
  Temporary input{"ptx"};
  Temporary output{"cubin"};
  Temporary log{"log"};
  std::string problem;
  sys::ProcessInfo process;
};

} // namespace

bool assemble(MutableArrayRef<Assembly> assemblies, const GpuOptions &options,
              Diagnostics &diagnostics) {
  std::deque<Job> jobs;
  for (Assembly &assembly : assemblies)
    jobs.emplace_back(assembly, options);
  bool succeeded = true;
  for (Job &job : jobs)
    succeeded &= job.finish(diagnostics);
  return succeeded;
}

} // namespace gangway::nvptx
