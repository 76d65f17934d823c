// The input is a command's name and its arguments, one to a line.
#include "Fuzzer.h"

#include "driver/CommandLine.h"
#include "driver/TargetFlags.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/raw_ostream.h>

using namespace llvm;

namespace gangway {

void fuzz(StringRef input) {
  std::vector<std::string> texts;
  for (const StringRef word : split(input, '\n'))
    if (!word.starts_with("@")) // It would read whichever file has that name.
      texts.push_back(word.str());
  if (texts.empty())
    return;
  const auto words = to_vector(map_range(drop_begin(texts), std::mem_fn(&std::string::c_str)));

  std::string messages;
  raw_string_ostream out(messages);
  Diagnostics diagnostics(out, "gwcc");
  driver::Options options =
      driver::readCommandLine(driver::personalityOf(texts.front()), words, diagnostics);
  if (diagnostics.errorCount() == 0)
    driver::settleTargets(options, diagnostics);
  if (diagnostics.errorCount()) {
    require(StringRef(messages).contains("gwcc: error: "), "a refusal says why");
    return;
  }
  require(options.optimisationLevel() <= 3, "the level is one of LLVM's");
  require(!options.openAcc || options.targets != 0, "OpenACC has a target");
}

} // namespace gangway
