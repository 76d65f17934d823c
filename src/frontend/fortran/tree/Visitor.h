// Walks the parse tree. Flang's walker is a template that takes 20 seconds to compile for each type
// of visitor, so Visitor.cpp instantiates it once, and every visitor is reached by virtual calls.
#pragma once

#include <flang/Parser/parse-tree.h>

namespace gangway::fortran {

namespace parser = Fortran::parser;

/// Pre is called before a node's children are visited, and Post after them. If Pre returns false,
/// the children and Post are skipped.
class Visitor {
public:
  virtual ~Visitor() = default;

  // NOLINTBEGIN(bugprone-macro-parentheses): the argument is a type.
#define NODE(Node)                                                                                 \
  virtual bool Pre(Node &) { return true; }                                                        \
  virtual void Post(Node &) {}
#include "frontend/fortran/tree/VisitedNodes.def"
  // NOLINTEND(bugprone-macro-parentheses)

  /// Called for each statement that has a label.
  virtual void noteLabel(parser::Label /*label*/) {}
};

/// Visits `root` and all the nodes under it. Visitor.cpp lists the kinds that a root may be.
template <typename Root>
void walk(Root &root, Visitor &visitor);

/// The same, for a visitor that changes nothing.
template <typename Root>
void walk(const Root &root, Visitor &visitor) {
  walk(const_cast<Root &>(root), visitor);
}

} // namespace gangway::fortran
