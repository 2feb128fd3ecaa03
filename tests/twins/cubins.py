"""Reads cubins, without the collector's code."""

import struct
from collections import namedtuple

Section = namedtuple("Section", "name type flags link info size data")
Symbol = namedtuple("Symbol", "name info other section value size")
NO_BITS = 8


def text_at(table, offset):
    return table[offset : table.index(b"\0", offset)].decode()


class Cubin:
    def __init__(self, path):
        self.path = path
        image = memoryview(path.read_bytes())
        (start,) = struct.unpack_from("<Q", image, 0x28)
        count, names = struct.unpack_from("<HH", image, 0x3C)
        headers = list(struct.iter_unpack("<IIQQQQIIQQ", image[start : start + 64 * count]))
        names = bytes(image[headers[names][4] :][: headers[names][5]])
        self.sections = [
            Section(text_at(names, name), kind, flags, link, info, size, image[at : at + size])
            for name, kind, flags, _, at, size, link, info, _, _ in headers
        ]
        self.named = {section.name: section for section in self.sections}
        self.capability = image[0x31 if image[8] >= 8 else 0x30]
        table = self.named[".symtab"]
        names = bytes(self.sections[table.link].data)
        records = struct.iter_unpack("<IBBHQQ", table.data)
        self.symbols = [Symbol(text_at(names, name), *rest) for name, *rest in records]

    def kernels(self):
        """The size of each one's code."""
        return {s.name: s.size for s in self.symbols if s.other & 0x10 and s.info & 15 == 2}

    def attributes(self, section):
        """Pairs of an id and its value, or its 32-bit words."""
        data, at, found = self.named[section].data, 0, []
        while at < len(data):
            form, number, value = struct.unpack_from("<BBH", data, at)
            size = value if form == 4 else 0
            words = struct.unpack_from(f"<{size // 4}I", data, at + 4)
            found.append((number, words if form == 4 else value))
            at += 4 + size
        return found

    def relocations(self, target):
        """Each one's offset, type, symbol and addend."""
        symbols, found = self.symbols, []
        for prefix, layout in ((".rel", "<QII"), (".rela", "<QIIq")):
            if prefix + target in self.named:
                records = struct.iter_unpack(layout, self.named[prefix + target].data)
                found += [(at, kind, symbols[i], sum(addend)) for at, kind, i, *addend in records]
        return found
