"""Updates by each reduction operator, whose results are exact and the same in any order.

The operands are chosen so that a lost iteration or a wrong identity is likely to show: maxima are
of negative numbers, and few iterations set a bit or a flag.
"""

from .languages import COMPLEX, LOGICAL

INTRINSICS = {"&": "iand", "|": "ior", "^": "ieor", "max": "max", "min": "min"}
LOGICALS = {"&&": ".and.", "||": ".or.", ".eqv.": ".eqv.", ".neqv.": ".neqv."}


def choose(choices, language, is_array=False, is_atomic=False):
    """An operator and a type for it."""
    plain, fortran = not is_array and not is_atomic, language.is_fortran
    extreme = fortran or not is_atomic
    fold = choices.weighted(
        {"+": 8, "max": 2 * extreme, "min": 2 * extreme, "*": 1.5, "&": 1, "|": 1, "^": 1}
        | {"&&": plain, "||": plain, ".eqv.": plain * fortran / 2, ".neqv.": plain * fortran / 2}
    )
    if fold in LOGICALS:
        return fold, LOGICAL
    types = language.numbers
    if fold in "&|^":
        types = [type for type in types if type.is_integer]
    elif fold in "+*":
        types = [type for type in types if type.bits > 16 or type.is_unsigned] + COMPLEX * plain
    return fold, choices.pick(types)


def clause(language, fold, name):
    spelt = (INTRINSICS | LOGICALS).get(fold, fold) if language.is_fortran else fold
    return f"reduction({spelt}:{name})"


def room_in(type):
    return 2 ** min(type.bits if type.bits > 16 else 30, 30) - 256


def range_of(type):
    return 101 if type.bits < 15 else 10007


def first_value(language, fold, type):
    if type == LOGICAL:
        return language.true if fold in ("&&", ".eqv.") else language.false
    lowest = 0 if type.is_unsigned else -range_of(type) - 9
    values = {"+": 5, "*": 3, "&": 123, "|": 4, "^": 5, "max": lowest, "min": range_of(type) + 9}
    return str(values[fold])


def operand(language, variable, mixed, weight, once):
    """From `mixed`, an int of at least 0, for a statement that runs up to `weight` times.

    The condition `once` holds for at most one of those.
    """
    fold, type = variable.fold, variable.type
    if type == LOGICAL:
        rarity = weight + 1 if fold in ("&&", "||") else 3
        return f"(mod({mixed}, {rarity}) {'!=' if fold == '&&' else '=='} 0)"
    if fold == "+":
        mask = 2 ** min(7, (variable.room // 2 // weight + 1).bit_length() - 1) - 1
        variable.room -= mask * weight
        value = f"iand({mixed}, {mask})"
        if type in COMPLEX:
            return language.complex(type, value, min(mask, 1))
    elif fold == "*":
        bit = f"iand({mixed}, 1)"
        if type in COMPLEX:
            return language.complex(type, bit, f"1 - {bit}")
        value = f"merge(2, 1 - 2 * {bit}, {once})"
        if type.is_unsigned:
            value = f"(2 * iand({mixed}, 7) + 1)"
    elif fold in ("max", "min"):
        is_negative = fold == "max" and not type.is_unsigned and not variable.sizes
        value = f"(mod({mixed}, {range_of(type)}) + ({-range_of(type) if is_negative else 1}))"
    elif fold == "^":
        value = f"iand({mixed}, 127)"
    else:
        value = f"merge(ishft(1, mod({mixed}, 7)), 0, mod({mixed}, {weight // 21 * 7 + 1}) == 0)"
        value = f"ieor({value}, -1)" if fold == "&" else value
    return language.cast(type, value)


def update(choices, language, variable, target, value, is_atomic=False):
    """The lines that fold `value` into `target`, in one of the ways that people write it."""
    fold, form = variable.fold, choices.below(4)
    pair = (value, target) if form == 1 else (target, value)
    if fold in ("max", "min") and form == 2 and not is_atomic:
        test = f"{value} {'>' if fold == 'max' else '<'} {target}"
        return language.branch(test, [language.assign(target, value)])
    if fold in ("max", "min") or (language.is_fortran and fold in INTRINSICS):
        by_library = form == 3 and not language.is_fortran and not variable.type.is_integer
        function = "__builtin_f" + fold if by_library else INTRINSICS[fold]
        return [language.assign(target, f"{function}({pair[0]}, {pair[1]})")]
    if fold == "+" and form == 3:
        fold = "-"
    if language.is_fortran:
        fold = LOGICALS.get(fold, fold)
    elif form != 1 and fold not in LOGICALS:
        return [f"{target} {fold}= {value};"]
    return [language.assign(target, f"{pair[0]} {fold} {pair[1]}")]
