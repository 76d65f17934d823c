// C and C++ types, in the terms of the markers.
#pragma once

#include "markers/Directive.h"

#include <clang/AST/ASTContext.h>

namespace gangway::c {

/// `type` itself, or the innermost elements if it is an array.
ElementType elementTypeOf(clang::QualType type, const clang::ASTContext &context);

/// Every number, or other thing that cannot be taken apart, within one object of `type`.
std::vector<Clause::Field> fieldsOf(clang::QualType type, const clang::ASTContext &context);

/// The type of `place` as declared: an array, for a parameter that is written as one.
clang::QualType declaredTypeOf(const clang::Expr *place);

/// Whether the class is called as a lambda is. One with a destructor of its own does not count: it
/// is likely to keep a copy of itself on the device.
bool isFunctor(const clang::CXXRecordDecl &record);

} // namespace gangway::c
