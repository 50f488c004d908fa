"""seeds.py RELIEF DIRECTORY: writes a seed corpus of small files to DIRECTORY/NAME for each fuzzer NAME."""

import base64
import json
import os
import re
import shutil
import struct
import subprocess
import sys
import zipfile
from pathlib import Path

from PIL import Image

relief, corpus = sys.argv[1], Path(sys.argv[2])


def make_seed_path(name: str, file: str) -> Path:
    (corpus / name).mkdir(parents=True, exist_ok=True)
    return corpus / name / file


def run_relief(*arguments: object) -> None:
    subprocess.run([relief, *map(str, arguments)], check=True, capture_output=True)


noise = Image.effect_noise((9, 7), 40)
for mode in "1", "L", "LA", "P", "RGB", "RGBA":
    image = noise.convert(mode)
    image.save(make_seed_path("png", f"{mode}.png"))
    image.save(make_seed_path("tiff", f"{mode}.tif"))
    if mode != "LA":
        image.save(make_seed_path("bmp", f"{mode}.bmp"))
    if mode != "1":
        image.save(make_seed_path("tga", f"{mode}.tga"), rle=True)
    for name, bits in ("png", 16), ("tga", 8), ("tiff", 16), ("tiff", 32), ("dds", 8), ("dds", 32), ("ktx2", 16):
        output = make_seed_path(name, f"{mode}-{bits}.{name}")
        run_relief("convert", make_seed_path("png", f"{mode}.png"), output, "--bits", bits)

gray_png = make_seed_path("png", "L.png")
for extension in "png", "tga", "dds", "ktx2":
    run_relief("cone", gray_png, "-o", make_seed_path("cone", f"cone.{extension}"), "--edge", "wrap,clamp")
for extension in "dds", "ktx2":
    run_relief("cone", gray_png, "-o", make_seed_path("cone", f"half.{extension}"), "--half")
    shutil.copy(make_seed_path("cone", f"half.{extension}"), make_seed_path(extension, "mips"))

uncompressed = make_seed_path("dds", "RGBA-8.dds").read_bytes()
for code in b"DXT1", b"DXT3", b"DXT5", b"ATI1", b"ATI2", b"BC5S", b"RXGB":
    make_seed_path("dds", code.decode()).write_bytes(uncompressed[:80] + b"\4\0\0\0" + code + uncompressed[88:])

row = b"\2\2\0\10" + 4 * b"\210x"
make_seed_path("hdr", "runs").write_bytes(b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 2 +X 8\n" + 2 * row)

for i, names in enumerate([
    ["Bricks076C_1K-PNG_NormalGL.png", "Bricks076C_1K-PNG_Displacement.png", "Bricks076C.png"],
    ["a/textures/x_nor_dx_2k.png", "a/textures/x_arm_2k.png", "..\\b\\wall_local.png", "Name_DISP16_2K_METALNESS.png"],
    ["normal_01.png", "normal_02.png", "color_01.png", "tex001.png", "door_bump.png"],
]):
    compression = zipfile.ZIP_DEFLATED if i == 0 else zipfile.ZIP_STORED
    with zipfile.ZipFile(make_seed_path("zip", f"{i}.zip"), "w", compression) as file:
        for entry in names:
            file.write(gray_png, entry)

make_seed_path("obj", "wall.obj").write_text(
    "v 0 0 0 1 0 0\nv 2,5 0 0\nv 1 .2 0\nv 0 1 1e0\nvt 0 0\nvt 1 1\nvn 0 0 1\n"
    "usemtl a\ns 1\nf 1/1/1 2/2/1 3/1/1 \\\n4/2/1\nusemtl b\ns off\nf -1 -2 -4 # top\n")
make_seed_path("mtl", "wall.mtl").write_text(
    "newmtl a\nKd 1 0,5 0\nKe 1\nNs 30\nd -halo .5\nmap_Kd -s 2 4 1 -o .5 -clamp on C:\\my maps\\a.png\nmap_d b.png\n"
    "newmtl b\nPr 0.5\nPm 1\nTr 0.2\nbump -bm 2 -mm 0 1 -imfchan l \"b.png\"\ndisp -t 1 c.png\nnorm -s 3 d.png\n")
ply = ("ply\nformat {} 1.0\nelement vertex 3\nproperty uchar x\nproperty uchar y\nproperty uchar red\n"
       "element face 1\nproperty list uchar uchar vertex_indices\nend_header\n")
numbers = [0, 0, 9, 1, 0, 9, 0, 1, 9, 3, 0, 1, 2]
make_seed_path("ply", "text.ply").write_text(ply.format("ascii") + " ".join(map(str, numbers)))
make_seed_path("ply", "binary.ply").write_bytes(ply.format("binary_big_endian").encode() + bytes(numbers))
make_seed_path("ply", "scan.ply").write_text(
    ply.format("ascii").replace("end_header", "property list uchar float texcoord\nproperty int texnumber\n"
                                "comment TextureFile a.png\ncomment TextureFile b.png\nend_header")
    + " ".join(map(str, numbers)) + " 6 0 0 1 0 0 1 1")
make_seed_path("gltf", "square.gltf").write_text("""{"asset":{"version":"2"},"scenes":[{"nodes":[1]}],
"nodes":[{"mesh":0,"skin":0,"weights":[1]},{"mesh":0,"children":[0],"scale":[1,2,3],
"extensions":{"EXT_mesh_gpu_instancing":{"attributes":{"TRANSLATION":0}}}}],"skins":[{"joints":[1,0]}],
"meshes":[{"primitives":[{"mode":5,"indices":1,"material":0,"targets":[{"POSITION":0}],
"attributes":{"POSITION":0,"NORMAL":0,"TEXCOORD_0":0,"JOINTS_0":0,"WEIGHTS_0":0}}]}],
"accessors":[{"bufferView":0,"componentType":5121,"type":"VEC3","count":4,"sparse":{"count":1,
"indices":{"bufferView":1,"componentType":5121},"values":{"bufferView":0,"byteOffset":0}}},
{"bufferView":1,"componentType":5121,"type":"SCALAR","count":4}],
"materials":[{"normalTexture":{"index":0,"texCoord":1}}],"textures":[{"source":0}],"images":[{"bufferView":0}],
"bufferViews":[{"buffer":0,"byteLength":12,"byteStride":3},{"buffer":0,"byteOffset":12,"byteLength":4}],
"buffers":[{"uri":"data:;base64,AAAAAQAAAAEAAQEAAAECAw=="}]}""")
square = json.loads(make_seed_path("gltf", "square.gltf").read_text())
binary = base64.b64decode(square["buffers"][0].pop("uri").split(",")[1])
chunks = b"".join(struct.pack("<I4s", len(body), kind) + body
                  for kind, body in ((b"JSON", json.dumps(square).encode()), (b"BIN", binary)))
make_seed_path("gltf", "square.glb").write_bytes(struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks)

root = Path(__file__).parents[2]
for name, pattern in ("toml", "*.toml"), ("hlsl", "*.hlsl"):
    for path in root.glob(f"examples/*/{pattern}"):
        shutil.copy(path, make_seed_path(name, f"{path.parent.name}-{path.name}"))
    for page in "scenes", "effects", "building":
        for i, block in enumerate((root / f"docs/{page}.md").read_text().split(f"```{name}\n")[1:]):
            make_seed_path(name, f"{page}-{i}").write_text(block.split("```")[0])
for path in root.glob("shaders/relief/trace*.h"):
    make_seed_path("export", path.name).write_text(re.sub(r'#include ".*"', '#include "b.h"', path.read_text()))
make_seed_path("built", "triangle.obj").write_text("v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")
make_seed_path("built", "assets.toml").write_text("assets = 'triangle.obj'")
run_relief("build", make_seed_path("built", "assets.toml"))
mesh = make_seed_path("built", "built/triangle.obj.mesh").read_bytes()
make_seed_path("archive", "triangle").write_bytes(mesh.split(b"\n", 1)[1][32:])  # without the signature and hash

ring = "[[0.1,51.5],[0.1004,51.5],[0.1004,51.5003],[0.1002,51.5001],[0.1,51.5003],[0.1,51.5]]"
feature = '{"type":"Feature","properties":{%s},"geometry":{"type":"%s","coordinates":%s}}'
polygon = feature % ('"height":"40 ft 6 in","min_height":"3,5"', "Polygon", f"[{ring},{ring}]")
parts = feature % ('"tags":{"building:levels":4,"building:part":"yes"}', "MultiPolygon", f"[[{ring}],[{ring}]]")
make_seed_path("geojson", "whole").write_text(f'{{"attribution":"x","features":[{polygon},{parts}]}}')
bow_tie = feature % (r'"other_tags":"\"height\"=>\"9\""', "Polygon", "[[[0,100],[9,109],[9,100],[0,109]]]")
make_seed_path("geojson", "mercator").write_text(
    f'{{"crs":{{"properties":{{"name":"EPSG:3857"}}}},"features":[{bow_tie}]}}')
make_seed_path("geojson", "lines").write_text(f"{polygon}\n{parts}\n")


def pack_list(item_format: str, *items: tuple) -> bytes:
    return struct.pack("<I", len(items)) + b"".join(struct.pack("<" + item_format, *item) for item in items)


def add_chunk(city: bytearray, gpu_bytes: int, *segments: bytes | int) -> tuple:
    """Appends a Zstandard frame that the fuzzer can mutate: a raw block for bytes, a run of zeros for an int."""
    sizes = [segment if isinstance(segment, int) else len(segment) for segment in segments]
    frame = b"\x28\xb5\x2f\xfd\xa0" + struct.pack("<I", sum(sizes))
    for i, (segment, size) in enumerate(zip(segments, sizes), 1):
        is_run = isinstance(segment, int)
        frame += (size << 3 | is_run << 1 | (i == len(segments))).to_bytes(3, "little") + (b"\0" if is_run else segment)
    city += frame
    return len(city) - len(frame), len(frame), gpu_bytes


city = bytearray(b"RELIEFCT\1\0\0\0")
empty_list = pack_list("")
triangle = pack_list("I", (0,), (1,), (2,))
ground = struct.pack("<II", 0, 65 * 65), 65 * 65
texel = struct.pack("<3I", 1, 1, 1) + pack_list("I", (0,))
sets = (add_chunk(city, 4, texel + 2 * empty_list),
        add_chunk(city, 8, texel + pack_list("I", (0,)) + pack_list("f", (0.1,))))
blocks = add_chunk(city, 20480, struct.pack("<I", 5120), 20480, 5 * empty_list)
plain = add_chunk(city, 4267, *ground, pack_list("12x", (), (), ()) + empty_list + triangle + empty_list)
detail = add_chunk(city, 4303, *ground,
                   empty_list + pack_list("24x", (), (), ()) + triangle + pack_list("3I", (0, 0, 3)))
nodes = [(level, 0, 0, 0, 9, 2, 0, 1, *blocks, *plain, *detail) for level in (0, 1)]
table = struct.pack("<9fI", 0, 0, 256, 0, 0, 0, 99, 9, 99, 1) + pack_list("3I3f2I" + 3 * "QII", *nodes)
table = add_chunk(city, 0, table + pack_list("QII", *sets) + pack_list("I", (0,)) + empty_list)
make_seed_path("city", "two nodes").write_bytes(city + struct.pack("<QII", *table) + b"RELIEFCT")

# RLE BMPs and interlaced PNGs, which neither Pillow nor Relief writes.
data = Path(os.environ.get("RELIEF_DATA", Path(__file__).parents[3] / "shared/data"))
for name, directory in ("png", "pngsuite"), ("bmp", "bmp"), ("tga", "tga"):
    for path in data.glob(f"images/{directory}/*.{name}"):
        make_seed_path(name, path.name).write_bytes(path.read_bytes())
