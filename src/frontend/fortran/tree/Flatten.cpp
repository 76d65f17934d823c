#include "frontend/fortran/tree/Flatten.h"

#include <flang/Parser/parse-tree-visitor.h>
#include <llvm/ADT/STLExtras.h>

namespace gangway::fortran {
namespace {

using Fortran::common::Indirection;
using Kind = Directive::Kind;

template <typename Construct, typename Part>
auto *constructIn(Part &part) {
  auto *executable = std::get_if<parser::ExecutableConstruct>(&part.u);
  auto *held = executable ? std::get_if<Indirection<Construct>>(&executable->u) : nullptr;
  return held ? &held->value() : nullptr;
}

Kind kindOf(llvm::acc::Directive directive) {
  using llvm::acc::Directive;
  switch (directive) {
  case Directive::ACCD_parallel:
  case Directive::ACCD_parallel_loop: return Kind::Parallel;
  case Directive::ACCD_serial:
  case Directive::ACCD_serial_loop: return Kind::Serial;
  case Directive::ACCD_kernels:
  case Directive::ACCD_kernels_loop: return Kind::Kernels;
  case Directive::ACCD_data: return Kind::Data;
  case Directive::ACCD_host_data: return Kind::HostData;
  case Directive::ACCD_enter_data: return Kind::EnterData;
  case Directive::ACCD_exit_data: return Kind::ExitData;
  case Directive::ACCD_update: return Kind::Update;
  case Directive::ACCD_init: return Kind::Init;
  case Directive::ACCD_shutdown: return Kind::Shutdown;
  case Directive::ACCD_set: return Kind::Set;
  default: internalError("an OpenACC directive is not of its construct's kind");
  }
}

/// The last line of a loop. A loop that ends on a labelled statement has no END DO in the source.
parser::CharBlock endOf(const parser::DoConstruct &loop, parser::CharBlock otherwise) {
  const parser::CharBlock end = std::get<parser::Statement<parser::EndDoStmt>>(loop.t).source;
  return end.empty() ? otherwise : end;
}

bool isSeq(const FlatDirective &directive) {
  return llvm::any_of(directive.clauses->v, [](const parser::AccClause &clause) {
    return std::holds_alternative<parser::AccClause::Seq>(clause.u);
  });
}

class Flattener {
public:
  FlatDirectives result;

  template <typename Node>
  bool Pre(Node & /*node*/) {
    return true;
  }
  template <typename Node>
  void Post(Node & /*node*/) {}
  bool Pre(parser::SpecificationPart & /*part*/) { return false; }
  bool Pre(parser::ActionStmt & /*statement*/) { return false; }
  bool Pre(parser::Block &block) {
    parser::Block flat;
    append(flat, block);
    block = std::move(flat);
    return false;
  }

private:
  /// Moves the statements of `from` to the end of `out`, flattened.
  void append(parser::Block &out, parser::Block &from) {
    while (!from.empty()) {
      parser::ExecutionPartConstruct &part = from.front();
      auto *construct = constructIn<parser::OpenACCConstruct>(part);
      auto *kernel = constructIn<parser::CUFKernelDoConstruct>(part);
      parser::Block &home = construct || kernel ? result.remains : out;
      if (construct || kernel) {
        home.splice(home.end(), from, from.begin());
        if (construct)
          std::visit([&](auto &specific) { flatten(out, specific); }, construct->u);
        else
          flatten(out, *kernel);
      } else if (auto *loop = constructIn<parser::DoConstruct>(part)) {
        appendUnmarked(out, *loop);
        from.pop_front();
      } else {
        home.splice(home.end(), from, from.begin());
        parser::Walk(part, *this);
      }
    }
  }

  /// The clauses stay in the tree, where Flang looks for the host's variables that are used.
  FlatDirective &add(parser::Block &out, Kind kind, parser::CharBlock source,
                     parser::AccClauseList &&clauses = {std::list<parser::AccClause>{}}) {
    parser::OpenACCStandaloneConstruct standalone{
        parser::AccStandaloneDirective{llvm::acc::Directive::ACCD_update}, std::move(clauses)};
    standalone.source = source;
    std::get<parser::AccStandaloneDirective>(standalone.t).source = source;
    out.emplace_back(parser::ExecutableConstruct{
        Indirection<parser::OpenACCConstruct>{parser::OpenACCConstruct{std::move(standalone)}}});
    const auto *construct = constructIn<parser::OpenACCConstruct>(out.back());
    FlatDirective &directive = result.byConstruct[construct];
    directive.kind = kind;
    directive.source = source;
    directive.clauses = &std::get<parser::AccClauseList>(
        std::get<parser::OpenACCStandaloneConstruct>(construct->u).t);
    return directive;
  }

  const parser::DoConstruct &appendLoop(parser::Block &out, parser::DoConstruct &loop) {
    out.emplace_back(
        parser::ExecutableConstruct{Indirection<parser::DoConstruct>{std::move(loop)}});
    auto &placed = *constructIn<parser::DoConstruct>(out.back());
    Pre(std::get<parser::Block>(placed.t));
    return placed;
  }

  void appendMarked(parser::Block &out, FlatDirective &directive, parser::DoConstruct &loop) {
    const parser::CharBlock end = endOf(loop, directive.source);
    const bool orphan = outermost == nullptr;
    if (orphan)
      outermost = &directive;
    directive.loop = &appendLoop(out, loop);
    if (orphan)
      outermost = nullptr;
    else if (const parser::Name *index = indexOf(*directive.loop); index && isSeq(directive))
      outermost->innerIndices.push_back(index); // checkBranches may drop the directive.
    add(out, Kind::End, end);
  }

  void appendUnmarked(parser::Block &out, parser::DoConstruct &loop) {
    if (outermost && loop.IsDoConcurrent()) {
      FlatDirective &directive =
          add(out, Kind::Loop, std::get<parser::Statement<parser::NonLabelDoStmt>>(loop.t).source);
      appendMarked(out, directive, loop);
      return;
    }
    if (const parser::Name *index = indexOf(appendLoop(out, loop)); index && outermost)
      outermost->innerIndices.push_back(index);
  }

  void flatten(parser::Block &out, parser::OpenACCBlockConstruct &construct) {
    auto &[begin, body, end] = construct.t;
    auto &[name, clauses] = begin.t;
    FlatDirective &directive = add(out, kindOf(name.v), begin.source, std::move(clauses));
    FlatDirective *const enclosing = outermost;
    if (directive.kind <= Kind::Kernels)
      outermost = &directive;
    append(out, body);
    outermost = enclosing;
    add(out, Kind::End, end.source.empty() ? begin.source : end.source);
  }

  void flattenCombined(parser::Block &out, FlatDirective &compute, parser::DoConstruct &loop) {
    const parser::CharBlock end = endOf(loop, compute.source);
    compute.combined = true;
    FlatDirective &directive = add(out, Kind::Loop, compute.source);
    directive.combined = true;
    directive.clauses = compute.clauses;
    directive.cufKernel = compute.cufKernel;
    FlatDirective *const enclosing = std::exchange(outermost, &compute);
    appendMarked(out, directive, loop);
    outermost = enclosing;
    add(out, Kind::End, end);
  }

  static parser::DoConstruct &required(std::optional<parser::DoConstruct> &loop) {
    if (!loop)
      internalError("Flang accepted a loop directive that has no loop");
    return *loop;
  }

  void flatten(parser::Block &out, parser::OpenACCCombinedConstruct &construct) {
    auto &[begin, loop, end] = construct.t;
    auto &[name, clauses] = begin.t;
    flattenCombined(out, add(out, kindOf(name.v), begin.source, std::move(clauses)),
                    required(loop));
  }

  void flatten(parser::Block &out, parser::CUFKernelDoConstruct &construct) {
    auto &[kernel, loop] = construct.t;
    FlatDirective &compute = add(out, Kind::Kernels, kernel.source);
    compute.cufKernel = &kernel;
    flattenCombined(out, compute, required(loop));
  }

  void flatten(parser::Block &out, parser::OpenACCLoopConstruct &construct) {
    auto &[begin, loop, end] = construct.t;
    appendMarked(
        out,
        add(out, Kind::Loop, begin.source, std::move(std::get<parser::AccClauseList>(begin.t))),
        required(loop));
  }

  void flatten(parser::Block &out, parser::OpenACCStandaloneConstruct &construct) {
    auto &[name, clauses] = construct.t;
    add(out, kindOf(name.v), construct.source, std::move(clauses));
  }

  void flatten(parser::Block &out, parser::OpenACCWaitConstruct &construct) {
    auto &[name, queues, clauses] = construct.t;
    clauses.v.emplace_front(parser::AccClause::Wait{std::move(queues)});
    add(out, Kind::Wait, construct.source, std::move(clauses));
  }

  /// `cache` is advice that changes no result.
  static void flatten(parser::Block & /*out*/, parser::OpenACCCacheConstruct & /*construct*/) {}
  /// Flang has already warned of this END directive that closes nothing.
  static void flatten(parser::Block & /*out*/, parser::OpenACCEndConstruct & /*construct*/) {}

  /// An `if` clause is not kept: being atomic when it is false changes no result.
  void flatten(parser::Block &out, parser::OpenACCAtomicConstruct &construct) {
    using Assignment = parser::Statement<parser::AssignmentStmt>;
    const auto appendAssignment = [&](Assignment &assignment) {
      parser::Statement<parser::ActionStmt> statement{
          std::optional<long>(assignment.label),
          parser::ActionStmt{Indirection<parser::AssignmentStmt>{std::move(assignment.statement)}}};
      statement.source = assignment.source;
      out.emplace_back(parser::ExecutableConstruct{std::move(statement)});
    };
    add(out, Kind::Atomic, construct.source).reads =
        std::holds_alternative<parser::AccAtomicRead>(construct.u);
    std::visit(Fortran::common::visitors{
                   [&](parser::AccAtomicCapture &capture) {
                     appendAssignment(std::get<parser::AccAtomicCapture::Stmt1>(capture.t).v);
                     appendAssignment(std::get<parser::AccAtomicCapture::Stmt2>(capture.t).v);
                   },
                   [&](auto &single) { appendAssignment(std::get<Assignment>(single.t)); }},
               construct.u);
    add(out, Kind::End, construct.source);
  }

  /// The compute construct being flattened, or else the outermost marked loop.
  FlatDirective *outermost = nullptr;
};

} // namespace

FlatDirectives flattenConstructs(parser::Program &program) {
  Flattener flattener;
  parser::Walk(program, flattener);
  return std::move(flattener.result);
}

const parser::DoConstruct *nestedLoop(const parser::DoConstruct &loop) {
  for (const parser::ExecutionPartConstruct &part : std::get<parser::Block>(loop.t))
    if (const auto *inner = constructIn<parser::DoConstruct>(part))
      return inner;
  return nullptr;
}

const parser::Name *indexOf(const parser::DoConstruct &loop) {
  const std::optional<parser::LoopControl> &control = loop.GetLoopControl();
  const auto *bounds = control ? std::get_if<parser::LoopControl::Bounds>(&control->u) : nullptr;
  return bounds ? &bounds->name.thing : nullptr;
}

} // namespace gangway::fortran
