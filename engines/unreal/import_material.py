"""Imports the textures beside this script into Unreal Editor, and makes their material. Written by Relief."""
import json
from pathlib import Path

import unreal

HERE = Path(__file__).resolve().parent
SETTINGS = json.loads((HERE / "settings.json").read_text(encoding="utf-8"))
ASSET = SETTINGS["asset"]
FOLDER = f"/Game/Relief/{ASSET}"

assets = unreal.AssetToolsHelpers.get_asset_tools()
editing = unreal.MaterialEditingLibrary
Compression = unreal.TextureCompressionSettings
Sampler = unreal.MaterialSamplerType
Output = unreal.CustomMaterialOutputType
Property = unreal.MaterialProperty

TEXTURE_KINDS = {
    "Cone": (Compression.TC_HDR, Sampler.SAMPLERTYPE_LINEAR_COLOR),
    "ColorMap": (Compression.TC_DEFAULT, Sampler.SAMPLERTYPE_COLOR),
    "EmissionMap": (Compression.TC_DEFAULT, Sampler.SAMPLERTYPE_COLOR),
    "NormalMap": (Compression.TC_NORMALMAP, Sampler.SAMPLERTYPE_NORMAL),
    "OrmMap": (Compression.TC_MASKS, Sampler.SAMPLERTYPE_MASKS),
}

# Python cannot reach the material's Pixel Depth Offset pin.
OUTPUTS = {
    "Normal": (Output.CMOT_FLOAT3, Property.MP_NORMAL),
    "Occlusion": (Output.CMOT_FLOAT1, Property.MP_AMBIENT_OCCLUSION),
    "Roughness": (Output.CMOT_FLOAT1, Property.MP_ROUGHNESS),
    "Metallic": (Output.CMOT_FLOAT1, Property.MP_METALLIC),
    "OpacityMask": (Output.CMOT_FLOAT1, Property.MP_OPACITY_MASK),
    "PixelDepthOffset": (Output.CMOT_FLOAT1, None),
}
if "EmissionMap" in SETTINGS["textures"]:
    OUTPUTS["Emission"] = (Output.CMOT_FLOAT3, Property.MP_EMISSIVE_COLOR)


def configured(target, **properties):
    for name, value in properties.items():
        target.set_editor_property(name, value)
    return target


def require(succeeded, step):
    if not succeeded:
        raise RuntimeError(f"{SETTINGS['name']}: could not {step}")
    return succeeded


def import_texture(pin, file):
    name = f"T_{ASSET}_{pin}"
    assets.import_asset_tasks([configured(
        unreal.AssetImportTask(), filename=str(HERE / file), destination_path=FOLDER, destination_name=name,
        automated=True, replace_existing=True)])
    compression, sampler = TEXTURE_KINDS[pin]
    x, y = (unreal.TextureAddress.TA_WRAP if wraps else unreal.TextureAddress.TA_CLAMP for wraps in SETTINGS["wraps"])
    texture = configured(
        require(unreal.load_asset(f"{FOLDER}/{name}"), f"import {file}"), compression_settings=compression,
        srgb=sampler == Sampler.SAMPLERTYPE_COLOR, address_x=x, address_y=y, virtual_texture_streaming=False)
    if pin == "Cone":
        # Each mip has cones of its own; generated ones would average them.
        configured(texture, mip_gen_settings=unreal.TextureMipGenSettings.TMGS_LEAVE_EXISTING_MIPS,
                   filter=unreal.TextureFilter.TF_BILINEAR, never_stream=True)
    unreal.EditorAssetLibrary.save_loaded_asset(texture)
    return texture


def make_material(textures):
    material = assets.create_asset(f"M_{ASSET}", FOLDER, unreal.Material, unreal.MaterialFactoryNew())
    if SETTINGS["masked"]:
        configured(material, blend_mode=unreal.BlendMode.BLEND_MASKED, opacity_mask_clip_value=0.5)

    def node(kind, **properties):
        expression = editing.create_material_expression(material, getattr(unreal, "MaterialExpression" + kind))
        return configured(expression, **properties)

    forward = node("Transform", transform_source_type=unreal.MaterialVectorCoordTransformSource.TRANSFORMSOURCE_VIEW,
                   transform_type=unreal.MaterialVectorCoordTransform.TRANSFORM_WORLD)
    axis = node("Constant3Vector", constant=unreal.LinearColor(0, 0, 1, 0))
    require(editing.connect_material_expressions(axis, "", forward, ""), "connect the camera's axis")
    inputs = {
        "UV": node("TextureCoordinate"),
        "Position": node(
            "WorldPosition",
            world_position_shader_offset=unreal.WorldPositionIncludedOffsets.WPT_CAMERA_RELATIVE_NO_OFFSETS),
        "VertexNormal": node("VertexNormalWS"),
        "CameraVector": node("CameraVectorWS"),
        "CameraForward": forward,
        "ToLight": node("SkyAtmosphereLightDirection"),
    }
    for pin, value in (("Depth", SETTINGS["depth"]), ("Tiling", 1), ("SelfShadows", 0)):
        inputs[pin] = node("ScalarParameter", parameter_name=pin, default_value=value)
    for pin, texture in textures.items():
        inputs[pin] = node("TextureObjectParameter", parameter_name=pin, texture=texture,
                           sampler_type=TEXTURE_KINDS[pin][1])

    custom = node(
        "Custom", description="Relief", code=(HERE / "relief_node.hlsl").read_text(encoding="utf-8"),
        output_type=Output.CMOT_FLOAT3, inputs=[configured(unreal.CustomInput(), input_name=pin) for pin in inputs],
        additional_outputs=[configured(unreal.CustomOutput(), output_name=pin, output_type=kind)
                            for pin, (kind, _) in OUTPUTS.items()])
    for pin, source in inputs.items():
        require(editing.connect_material_expressions(source, "", custom, pin), f"connect {pin}")
    require(editing.connect_material_property(custom, "", Property.MP_BASE_COLOR), "connect the base colour")
    for pin, (_, target) in OUTPUTS.items():
        if target is not None:
            require(editing.connect_material_property(custom, pin, target), f"connect {pin}")
    editing.layout_material_expressions(material)
    editing.recompile_material(material)
    unreal.EditorAssetLibrary.save_loaded_asset(material)


imported = {pin: import_texture(pin, file) for pin, file in SETTINGS["textures"].items()}
if unreal.EditorAssetLibrary.does_asset_exist(f"{FOLDER}/M_{ASSET}"):
    unreal.log_warning(f"{FOLDER}/M_{ASSET} was kept as it is, and only its textures were replaced")
else:
    make_material(imported)
