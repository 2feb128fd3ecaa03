"""Reads a chart's SVG."""

import xml.etree.ElementTree as ET


class Picture:
    def __init__(self, source):
        self.root = ET.fromstring(source.encode())
        self.texts = [text.text or "" for text in self.root.findall(".//{*}text")]
        self.words = " ".join(self.texts)
        self.points = self.root.findall(".//{*}g[@class='points']/*")
        self.roofs = self.root.findall(".//{*}g[@class='roof']/*")
        self.arrows = self.root.findall(".//{*}g[@class='plot']/{*}g[@class='arrow']")
        self.own_roofs = self.root.findall(".//{*}g[@class='plot']/*[@class='own-roof']")

    def tips(self):
        return [point.find("{*}title").text for point in self.points]

    def value_at(self, x, y):
        """FLOPs per byte and GFLOP/s at a pixel, read off the numbers on the axes."""
        texts = {text.text: text for text in self.root.findall(".//{*}text")}
        x1, x10 = (float(texts[label].get("x")) for label in ("1", "10"))
        y1, y10 = (float(texts[label].get("y")) - 4 for label in ("1 T", "10 T"))
        return 10 ** ((float(x) - x1) / (x10 - x1)), 1e3 * 10 ** ((float(y) - y1) / (y10 - y1))

    def of_class(self, name):
        return self.root.findall(f".//*[@class='{name}']")
