#include "frontend/fortran/tree/Flatten.h"

#include "frontend/fortran/flang/Messages.h"
#include "frontend/fortran/tree/Visitor.h"

#include <flang/Evaluate/call.h>
#include <flang/Semantics/symbol.h>
#include <llvm/ADT/STLExtras.h>

#include <set>

namespace gangway::fortran {
namespace {

using Fortran::common::Indirection;
using Kind = Directive::Kind;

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

template <typename... Types>
bool isOneOf(const parser::AccClause &clause) {
  return (std::holds_alternative<Types>(clause.u) || ...);
}

template <typename Inner>
parser::Statement<Inner> statementAt(parser::CharBlock source, Inner inner,
                                     std::optional<parser::Label> label = std::nullopt) {
  parser::Statement<Inner> statement{std::optional<long>(label), std::move(inner)};
  statement.source = source;
  return statement;
}

/// Moves the parts of an IF statement into an IF construct.
parser::IfConstruct constructFor(parser::Statement<parser::ActionStmt> &statement) {
  auto &[condition, action] =
      std::get<Indirection<parser::IfStmt>>(statement.statement.u).value().t;
  parser::Block body;
  body.emplace_back(
      parser::ExecutableConstruct{statementAt(action.source, std::move(action.statement))});
  return {statementAt(statement.source,
                      parser::IfThenStmt{std::optional<parser::Name>(), std::move(condition)},
                      statement.label),
          std::move(body), std::list<parser::IfConstruct::ElseIfBlock>(),
          std::optional<parser::IfConstruct::ElseBlock>(),
          statementAt(statement.source, parser::EndIfStmt{std::optional<parser::Name>()})};
}

/// The places in a block to which a branch may go.
struct Targets : Visitor {
  void noteLabel(parser::Label label) override { labels.insert(label); }
  /// A symbol's name is the text that declares it.
  void Post(parser::Name &name) override {
    if (name.symbol && name.symbol->name().begin() == name.source.begin())
      names.insert(name.source);
  }
  std::set<parser::Label> labels;
  std::set<parser::CharBlock> names;
};

/// For each assignment, and each argument that a call only sets, the names in its variable.
struct Stores : Visitor {
  struct Names : Visitor {
    void Post(parser::Name &name) override { found.push_back(&name); }
    std::vector<const parser::Name *> found;
  };
  template <typename Node>
  void add(const Node &variable) {
    Names names;
    walk(variable, names);
    if (!names.found.empty())
      targets.push_back(std::move(names.found));
  }
  void Post(parser::AssignmentStmt &assignment) override {
    add(std::get<parser::Variable>(assignment.t));
  }
  void Post(parser::CallStmt &statement) override {
    const auto &written = std::get<std::list<parser::ActualArgSpec>>(statement.call.t);
    if (statement.typedCall)
      for (const auto &[argument, typed] : llvm::zip(written, statement.typedCall->arguments()))
        if (typed && typed->dummyIntent() == Fortran::common::Intent::Out)
          add(std::get<parser::ActualArg>(argument.t));
  }
  std::vector<std::vector<const parser::Name *>> targets;
};

/// A `data` or `host_data` construct that is being flattened.
struct DataRegion {
  const FlatDirective *directive;
  Targets inside;
  unsigned loopsAround;
};

class Flattener : public Visitor {
public:
  FlatDirectives result;
  bool offloadsConcurrent = false;

  bool Pre(parser::SpecificationPart & /*part*/) override { return false; }
  bool Pre(parser::ActionStmt & /*statement*/) override { return false; }
  bool Pre(parser::Block &block) override {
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
        endRegionsLeft(out, part);
        home.splice(home.end(), from, from.begin());
        walk(part, *this);
      }
    }
  }

  [[nodiscard]] bool leaves(const parser::ActionStmt &action, const DataRegion &region) const {
    const auto goesOut = [&](const std::optional<parser::Name> &name) {
      return name ? region.inside.names.count(name->source) == 0 : region.loopsAround == openLoops;
    };
    if (const auto *exit = std::get_if<Indirection<parser::ExitStmt>>(&action.u))
      return goesOut(exit->value().v);
    if (const auto *cycle = std::get_if<Indirection<parser::CycleStmt>>(&action.u))
      return goesOut(cycle->value().v);
    if (const auto *jump = std::get_if<Indirection<parser::GotoStmt>>(&action.u))
      return region.inside.labels.count(jump->value().v) == 0;
    return std::holds_alternative<Indirection<parser::ReturnStmt>>(action.u);
  }

  /// Adds the End of each data region that a statement leaves. An IF statement that may leave one
  /// becomes an IF construct, which has room for that.
  void endRegionsLeft(parser::Block &out, parser::ExecutionPartConstruct &part) {
    auto *executable = std::get_if<parser::ExecutableConstruct>(&part.u);
    auto *statement =
        executable ? std::get_if<parser::Statement<parser::ActionStmt>>(&executable->u) : nullptr;
    if (!statement || dataRegions.empty() || outermost)
      return;
    if (auto *guarded = std::get_if<Indirection<parser::IfStmt>>(&statement->statement.u)) {
      if (leaves(std::get<1>(guarded->value().t).statement, dataRegions.back()))
        executable->u = Indirection<parser::IfConstruct>{constructFor(*statement)};
      return;
    }
    if (!leaves(statement->statement, dataRegions.back()))
      return;
    currentSource->warning(statement->source,
                           "the standard lets no branch leave a data region; the region is ended "
                           "first, and its data copied out");
    if (statement->label)
      out.emplace_back(parser::ExecutableConstruct{
          statementAt(statement->source, parser::ActionStmt{parser::ContinueStmt{}},
                      std::exchange(statement->label, std::nullopt))});
    for (const DataRegion &region : llvm::reverse(dataRegions))
      if (leaves(statement->statement, region))
        add(out, Kind::End, statement->source).leaves = region.directive;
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
    ++openLoops;
    Pre(std::get<parser::Block>(placed.t));
    --openLoops;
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
    if (loop.IsDoConcurrent() && (outermost || offloadsConcurrent)) {
      auto &header = std::get<parser::Statement<parser::NonLabelDoStmt>>(loop.t);
      if (header.label)
        out.emplace_back(parser::ExecutableConstruct{
            statementAt(header.source, parser::ActionStmt{parser::ContinueStmt{}},
                        std::exchange(header.label, std::nullopt))});
      FlatDirective &directive = add(out, outermost ? Kind::Loop : Kind::Kernels, header.source);
      directive.unasked = !outermost;
      outermost ? appendMarked(out, directive, loop) : flattenCombined(out, directive, loop);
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
    if (Directive::isCompute(directive.kind))
      outermost = &directive;
    else
      walk(body, dataRegions.emplace_back(DataRegion{&directive, {}, openLoops}).inside);
    append(out, body);
    if (!Directive::isCompute(directive.kind))
      dataRegions.pop_back();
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
      out.emplace_back(parser::ExecutableConstruct{statementAt(
          assignment.source,
          parser::ActionStmt{Indirection<parser::AssignmentStmt>{std::move(assignment.statement)}},
          assignment.label)});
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
  std::vector<DataRegion> dataRegions;
  unsigned openLoops = 0;
};

} // namespace

bool belongsToLoop(const parser::AccClause &clause) {
  using Acc = parser::AccClause;
  return isOneOf<Acc::Auto, Acc::Collapse, Acc::Gang, Acc::Independent, Acc::Private,
                 Acc::Reduction, Acc::Seq, Acc::Shortloop, Acc::Tile, Acc::Vector, Acc::Worker>(
      clause);
}

FlatDirectives flattenConstructs(parser::Program &program, bool offloadsConcurrent) {
  Flattener flattener;
  flattener.offloadsConcurrent = offloadsConcurrent;
  walk(program, flattener);
  return std::move(flattener.result);
}

const parser::DoConstruct *nestedLoop(const parser::DoConstruct &loop) {
  for (const parser::ExecutionPartConstruct &part : std::get<parser::Block>(loop.t))
    if (const auto *inner = constructIn<parser::DoConstruct>(part))
      return inner;
  return nullptr;
}

bool reusesStorage(const parser::DoConstruct &loop) {
  Targets inside;
  Stores stores;
  walk(loop, inside);
  walk(loop, stores);
  const auto isOwn = [&](const parser::Name *name) {
    return inside.names.count(name->source) != 0;
  };
  const auto isScalar = [](const std::vector<const parser::Name *> &names) {
    const Fortran::semantics::Symbol *symbol = names.front()->symbol;
    return names.size() == 1 && symbol && symbol->Rank() == 0;
  };
  const auto varies = [&](const parser::Name *name) {
    return isOwn(name) || llvm::any_of(stores.targets, [&](const auto &names) {
             return isScalar(names) && names.front()->source == name->source;
           });
  };
  return llvm::any_of(stores.targets, [&](const auto &names) {
    return !isOwn(names.front()) && !isScalar(names) &&
           llvm::none_of(llvm::drop_begin(names), varies);
  });
}

const parser::Name *indexOf(const parser::DoConstruct &loop) {
  const std::optional<parser::LoopControl> &control = loop.GetLoopControl();
  const auto *bounds = control ? std::get_if<parser::LoopControl::Bounds>(&control->u) : nullptr;
  return bounds ? &bounds->name.thing : nullptr;
}

} // namespace gangway::fortran
