"""The host's side of a program of compute constructs: its sizes, its data and the procedure that
holds the constructs. In C++ that may be a template, a lambda or a member function.
"""

from dataclasses import dataclass, field

from . import folds, storage
from .languages import INT, Source
from .scopes import Variable
from .storage import Size


@dataclass
class Procedure:
    caller: object = None
    views: dict = field(default_factory=dict)  # The Storage of each array that it uses.
    locals: list = field(default_factory=list)


class Host:
    def __init__(self, choices, language):
        self.choices, self.language = choices, language
        self.source, self.work = Source(), Procedure()
        self.sizes, self.shared, self.starts, self.ends = [], [], [], []
        self.names = 0
        self.wrapper = "function"
        if language.name == "c++":
            self.wrapper = choices.pick(
                ["template", "lambda", "generic", "member", "derived", "constructor", "nested"]
            )

    def name(self, prefix):
        self.names += 1
        return f"{prefix}{self.names}"

    def size(self, value, is_constant=False):
        if is_constant:
            return Size(str(value), value)
        self.sizes.append(Size(self.name("n"), value))
        return self.sizes[-1]

    def array(self, type, sizes, is_plain=False, **properties):
        """A plain one is no member of anything, so a reduction clause can name it."""
        variable = Variable(self.name("a"), type, sizes, room=folds.room_in(type), **properties)
        in_class = self.wrapper in ("member", "derived", "constructor", "nested")
        with self.choices.part():
            self.work.views[variable] = storage.shared(
                self.choices, self.language, variable.name, type, sizes, in_class, is_plain
            )
        self.shared.append(variable)
        return variable

    def scalar(self, type, fold=None):
        variable = Variable(self.name("s"), type, [], fold=fold, room=folds.room_in(type))
        first = folds.first_value(self.language, fold, type) if fold else "11"
        self.work.locals.append(self.language.declare(type, variable.name))
        self.starts.append(self.language.assign(variable.name, first))
        self.ends.append(self.language.note(type, variable.name))
        self.shared.append(variable)
        return variable

    def data_clauses(self, variables):
        """Clauses for what holds pointers to these arrays, and clauses for the arrays."""
        holders, clauses = {}, []
        for variable in variables:
            view = self.work.views[variable]
            if view.holder:
                holders[f"copyin({view.holder})"] = None
            if view.needs_clause or not self.choices.chance(0.5):
                clauses.append(f"{'copyin' if variable.is_input else 'copy'}({view.whole})")
        return list(holders), clauses

    def add_routine(self, name, parameters, body, result, level, is_apart):
        language = self.language
        text = language.procedure(
            name, parameters, body, result, level, "" if is_apart else "static "
        )
        (self.source.apart if is_apart else self.source.procedures).extend(text)
        if is_apart and not language.is_fortran:
            self.source.declarations += [text[0], text[1].removesuffix(" {") + ";"]

    def finish(self, body):
        language, source = self.language, self.source
        views = {each.name: self.work.views[each] for each in self.shared if each.sizes}
        parameters = {size.text: language.by_value(INT, size.text) for size in self.sizes}
        arguments = list(parameters)
        source.entry += [language.declare(INT, name) for name in arguments]
        for name, view in views.items():
            source.declarations += view.declarations
            source.entry += view.locals
            if view.parameter:
                parameters[name] = view.parameter
                arguments.append(view.argument)
        source.entry += [language.assign(n.text, f"opaque({n.value})") for n in self.sizes]
        source.entry += [line for view in views.values() for line in view.before]
        body = [*self.work.locals, *self.starts, *body, *self.ends]
        if self.wrapper == "function":
            source.procedures += language.procedure("@work", parameters, body)
            source.entry.append(language.call("@work", *arguments))
        else:
            members = [view for view in views.values() if view.member]
            self.wrap(", ".join(parameters.values()), ", ".join(arguments), members, body)
        source.entry += [line for view in views.values() for line in view.after]
        return source

    def wrap(self, parameters, arguments, members, body):
        # In a template, every int depends on its parameter.
        dependent = [line.replace("(int ", "(T ").replace("(int)", "(T)") for line in body]
        fields = [view.member for view in members]
        values = ", ".join(view.argument for view in members)
        if self.wrapper == "template":
            text = [f"template <class T> void @work({parameters}) {{", *dependent, "}"]
            call = f"@work<int>({arguments});"
        elif self.wrapper == "lambda":
            text = [f"static void @work({parameters}) {{", "[&] {", *body, "}();", "}"]
            call = f"@work({arguments});"
        elif self.wrapper == "generic":
            text = [f"static auto @work = [](auto zero, {parameters or 'int = 0'}) {{"]
            text += ["using T = decltype(zero);", *dependent, "};"]
            call = f"@work({', '.join(filter(None, ['0', arguments]))});"
        elif self.wrapper in ("member", "nested"):
            inside = ["[&] {", *dependent, "}();"] if self.wrapper == "nested" else dependent
            text = ["template <class T> struct @Work {", *fields]
            text += [f"void operator()({parameters}) const {{", *inside, "}", "};"]
            call = f"@Work<int>{{{values}}}({arguments});"
        else:
            text = ["struct @Base {", *fields, "};", "struct @Work : Padding, @Base {"]
            start = f"@Work(@Base base, {parameters or 'int = 0'}) : @Base(base) {{"
            call = f"@Work work({', '.join(filter(None, [f'@Base{{{values}}}', arguments]))});"
            if self.wrapper == "derived":
                text += ["@Work(@Base base) : @Base(base) {}"]
                start = f"virtual void run({parameters}) {{"
                call = f"@Work(@Base{{{values}}}).run({arguments});"
            text += [start, *body, "}", "};"]
        self.source.procedures += text
        self.source.entry.append(call)
