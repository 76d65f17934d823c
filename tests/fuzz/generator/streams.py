"""CUDA Fortran streams and events around copies, loops and kernels.

A model follows which streams have work on each array, and adds only the waits that make the
program mean what its serial form does.
"""

from .languages import LONG, WIDE, Source

DEFAULT = "0"
HOSTS, DEVICES = "gh", "def"


class Streams:
    def __init__(self, choices, language):
        self.choices, self.language, self.source = choices, language, Source()
        self.type, self.size = choices.pick(WIDE), choices.pick([40, 7, 300, 9001])
        # Whether each stream is ordered with the default one.
        self.blocks = {f"s{n}": not choices.chance(0.4) for n in choices.many(1, 3)}
        self.queued = {name: set() for name in HOSTS + DEVICES}
        self.lines, self.has_launched = [], False

    def on_cuda(self, lines, otherwise=()):
        self.lines += ["#ifdef _CUDA", *lines, "#else", *otherwise, "#endif"]

    def call(self, name, *arguments):
        return f"if (cuda{name}({', '.join(map(str, arguments))}) /= 0) error stop '{name}'"

    def await_stream(self, stream):
        ways = {
            "stream": [self.call("StreamSynchronize", stream)],
            "event": [
                self.call("EventRecord", "event", stream),
                self.call("EventSynchronize", "event"),
            ],
            "query": [f"do while (cudaStreamQuery({stream}) /= 0)", "end do"],
            "device": [self.call("DeviceSynchronize")],
        }
        way = self.choices.weighted({"stream": 4, "event": 2, "query": 1, "device": 1})
        self.on_cuda(ways[way])
        for streams in self.queued.values():
            streams -= set(streams) if way == "device" else {stream}

    def settle(self, name):
        for stream in sorted(self.queued[name]):
            if stream in self.queued[name]:
                self.await_stream(stream)

    def order(self, names, stream=None):
        """Puts work on a stream behind all earlier work on the arrays, and returns the stream."""
        stream = stream or self.choices.pick([*self.blocks, *self.blocks, DEFAULT])
        for other in sorted({each for name in names for each in self.queued[name]} - {stream}):
            if DEFAULT in (stream, other) and self.blocks.get(max(stream, other)):
                continue
            if self.choices.chance(0.4):
                self.await_stream(other)
            else:
                record = self.call("EventRecord", "event", other)
                self.on_cuda([record, self.call("StreamWaitEvent", stream, "event", 0)])
        for name in names:
            self.queued[name] = {stream}
        return stream

    def parts(self, *names):
        """A count, and the first element and the section of each array."""
        count = self.size - self.choices.below(self.size) * self.choices.chance(0.6)
        firsts = [1 + self.choices.below(self.size - count + 1) for _ in names]
        pairs = list(zip(names, firsts, strict=True))
        elements = [f"{name}({first})" for name, first in pairs]
        return count, elements, [f"{name}({first}:{first + count - 1})" for name, first in pairs]

    def pair(self):
        one, other = self.choices.shuffled(DEVICES)[:2]
        host = self.choices.pick(HOSTS)
        return self.choices.pick([one + host, host + one, one + other])

    def copy(self):
        names = self.pair()
        count, elements, sections = self.parts(*names)
        call = self.call("MemcpyAsync", *elements, count, f"stream={self.order(names)}")
        self.on_cuda([call], [" = ".join(sections)])

    def assign(self):
        """It returns once the host's side is done, and may leave the device's side queued."""
        names = self.pair()
        self.order(names, DEFAULT)
        self.lines.append(" = ".join(self.parts(*names)[2]))
        for name in set(names) & set(HOSTS):
            self.queued[name] = set()

    def launch(self):
        target, source = names = self.choices.shuffled(DEVICES)[:2]
        stream, self.has_launched = self.order(names), True
        body = f"{target}(i) = iand(int({target}(i) + 3 * {source}(i)) + i * factor, 127)"
        loop = self.language.loop("i", "1", str(self.size + 1), [body])
        if self.choices.chance(0.5):
            self.lines += [f"!$cuf kernel do <<<*, *, 0, {stream}>>>", *loop]
        else:
            chevrons = f"<<<{-(-self.size // 64)}, 64, 0, {stream}>>>"
            self.on_cuda([f"call @mix{chevrons}({target}, {source}, factor)"], loop)
        self.lines.append("factor = factor + 2")

    def reduce(self):
        name = self.choices.pick(DEVICES)
        call = self.choices.pick(["sum", "maxval"])
        on_stream = f"{call}({name}, stream={self.order([name])})"
        notes = [self.language.note(LONG, each) for each in (on_stream, f"{call}({name})")]
        self.on_cuda(notes[:1], notes[1:])

    def on_host(self):
        name, key = self.choices.pick(HOSTS), self.type.key
        self.settle(name)
        self.lines.append(f"call show_{key}({name}, {self.size})")
        self.lines.append(f"call fill_{key}({name}, {self.size}, {self.choices.below(50)})")

    def program(self):
        choices, type, key, size = self.choices, self.type.fortran, self.type.key, self.size
        self.source.procedures = [
            *["#ifdef _CUDA", "attributes(global) subroutine @mix(x, y, factor)"],
            *[f"{type} :: x({size}), y({size})", "integer, value :: factor", "integer :: i"],
            "i = (blockIdx%x - 1) * blockDim%x + threadIdx%x",
            f"if (i <= {size}) x(i) = iand(int(x(i) + 3 * y(i)) + i * factor, 127)",
            *["end subroutine", "#endif"],
        ]
        self.lines = ["integer :: i, factor"]
        self.lines += [f"{type}, allocatable :: {name}(:)" for name in self.queued]
        self.lines += [f"!@cuf attributes(device) :: {name}" for name in DEVICES]
        self.lines += [f"!@cuf attributes(pinned) :: {n}" for n in HOSTS if choices.chance(0.7)]
        streams = f"integer(cuda_stream_kind) :: {', '.join(self.blocks)}"
        starts = [streams, "type(cudaEvent) :: event", self.call("EventCreate", "event")]
        for stream, blocks in self.blocks.items():
            flags = "cudaStreamDefault" if blocks else "cudaStreamNonBlocking"
            starts.append(self.call("StreamCreateWithFlags", stream, flags))
        self.on_cuda(starts)
        self.lines += ["factor = 1", *(f"allocate({name}({size}))" for name in self.queued)]
        for salt, name in enumerate(DEVICES + HOSTS[1:]):
            self.lines += [f"call fill_{key}(g, {size}, {salt})", f"{name} = g"]
            self.queued[name] = {DEFAULT} if name in DEVICES else set()
        steps = {self.copy: 5, self.launch: 3, self.assign: 2, self.on_host: 2, self.reduce: 1}
        for _ in choices.many(2, 10):
            choices.weighted(steps)()
        with choices.part():
            if not self.has_launched:
                self.launch()
            for name in self.queued:
                self.settle(name)
                self.lines += [f"g = {name}"] * (name != "g") + [f"call show_{key}(g, {size})"]
        ends = [self.call("StreamDestroy", stream) for stream in self.blocks]
        self.on_cuda([*ends, self.call("EventDestroy", "event")])
        self.source.entry = self.lines
        return self.source


def generate(choices, language):
    return Streams(choices, language).program()
