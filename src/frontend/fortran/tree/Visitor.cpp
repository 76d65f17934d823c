#include "frontend/fortran/tree/Visitor.h"

#include <flang/Parser/parse-tree-visitor.h>

namespace gangway::fortran {
namespace {

template <typename Node>
constexpr bool isVisited = false;
#define NODE(Node)                                                                                 \
  template <>                                                                                      \
  constexpr bool isVisited<Node> = true;
#include "frontend/fortran/tree/VisitedNodes.def"

template <typename Node>
constexpr bool isStatement = false;
template <typename Inner>
constexpr bool isStatement<parser::Statement<Inner>> = true;

/// Passes the nodes of VisitedNodes.def from Flang's walker to a Visitor.
struct Dispatcher {
  Visitor &visitor;

  template <typename Node>
  bool Pre(Node &node) {
    if constexpr (isVisited<std::remove_const_t<Node>>)
      return visitor.Pre(node);
    else
      return true;
  }

  template <typename Node>
  void Post(Node &node) {
    if constexpr (isStatement<std::remove_const_t<Node>>)
      if (node.label)
        visitor.noteLabel(*node.label);
    if constexpr (isVisited<std::remove_const_t<Node>>)
      visitor.Post(node);
  }
};

} // namespace

template <typename Root>
void walk(Root &root, Visitor &visitor) {
  Dispatcher dispatcher{visitor};
  parser::Walk(root, dispatcher);
}

template void walk(parser::ActualArg &, Visitor &);
template void walk(parser::Block &, Visitor &);
template void walk(parser::DeclarationConstruct &, Visitor &);
template void walk(parser::DeclarationTypeSpec &, Visitor &);
template void walk(parser::DoConstruct &, Visitor &);
template void walk(parser::ExecutionPartConstruct &, Visitor &);
template void walk(parser::Program &, Visitor &);
template void walk(parser::ProgramUnit &, Visitor &);
template void walk(parser::Variable &, Visitor &);

} // namespace gangway::fortran
