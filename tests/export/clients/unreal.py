"""A mock of Unreal Editor's Python module. It checks the texture settings, and prints the Custom node as HLSL."""
from pathlib import Path
from types import SimpleNamespace

imported: dict = {}
pins: dict = {}
properties: dict = {}


class MockObject(SimpleNamespace):
    def set_editor_property(self, name, value):
        setattr(self, name, value)


class MockType:
    """Mocks any other class or enum of the module. An enum member evaluates to its name."""

    def __init__(self, name):
        self.name = name

    def __getattr__(self, value):
        return value

    def __call__(self, *arguments):
        return MockObject(arguments=arguments)


def __getattr__(name):
    return MockType(name)


def load_asset(path):
    return imported[path]


def import_tasks(tasks):
    for task in tasks:
        assert Path(task.filename).is_file()
        assert task.destination_name.isascii() and task.destination_name.isidentifier()
        imported[f"{task.destination_path}/{task.destination_name}"] = MockObject(slot=Path(task.filename).stem)


def check_texture(texture):
    assert texture.srgb == (texture.slot in ("color", "emission"))
    if texture.slot == "cone":
        assert (texture.compression_settings, texture.mip_gen_settings) == ("TC_HDR", "TMGS_LEAVE_EXISTING_MIPS")


def connect_expressions(source, _, target, pin):
    pins[pin] = source
    return pin == "" or pin in [each.input_name for each in target.inputs]


def connect_property(node, pin, target):
    properties[target] = pin or "result"
    properties["node"] = node
    return True


def describe_input(pin):
    """Returns the pin's parameter declaration, and its argument expression in harness.hlsl."""
    source = pins[pin]
    if source.kind == "TextureObjectParameter":
        check_texture(source.texture)
        return f"Texture2D {pin}, SamplerState {pin}Sampler", "{0}_map, {0}_map_sampler".format(source.texture.slot)
    if source.kind == "ScalarParameter":
        return f"float {pin}", str(1 if pin == "SelfShadows" else source.default_value)
    if source.kind == "TextureCoordinate":
        return f"float2 {pin}", "f.uv"
    return f"float3 {pin}", {"WorldPosition": "f.position", "VertexNormalWS": "f.normal", "CameraVectorWS": "-f.view",
                             "Transform": "float3(0, 0, -1)", "SkyAtmosphereLightDirection": "f.light"}[source.kind]


def print_node(_):
    node = properties.pop("node")
    inputs = [describe_input(each.input_name) for each in node.inputs]
    outputs = [(f"float{each.output_type[-1]}".replace("1", ""), each.output_name) for each in node.additional_outputs]
    parameters = [declaration for declaration, _ in inputs] + [f"inout {kind} {name}" for kind, name in outputs]
    arguments = [value for _, value in inputs] + [name for _, name in outputs]
    # Unlike Unreal's compilers, glslang rejects methods inside a function, so the structs are moved before it.
    structs, variable, rest = node.code.partition("ReliefTracer tracer;")
    print(f"{structs}float3 CustomExpression({', '.join(parameters)}) {{\n{variable}{rest}\n}}")
    print("#define CALL_NODE", *(f"{kind} {name} = 0;" for kind, name in outputs),
          f"float3 result = CustomExpression({', '.join(arguments)});")
    for target, pin in properties.items():
        print("#define", target, pin)


AssetToolsHelpers = MockObject(
    get_asset_tools=lambda: MockObject(import_asset_tasks=import_tasks, create_asset=lambda *_: MockObject()))
EditorAssetLibrary = MockObject(save_loaded_asset=lambda _: True, does_asset_exist=lambda _: False)
MaterialEditingLibrary = MockObject(
    create_material_expression=lambda _, kind: MockObject(kind=kind.name.removeprefix("MaterialExpression")),
    connect_material_expressions=connect_expressions, connect_material_property=connect_property,
    layout_material_expressions=lambda _: None, recompile_material=print_node)
