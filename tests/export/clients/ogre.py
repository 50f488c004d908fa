"""Renders the requests of a job (see engines.hpp) with Ogre, which loads each export as a resource location."""
import json
import re
import sys
import sysconfig
from pathlib import Path

import Ogre

GROUP = "General"
BLUE_MATERIAL = """
vertex_program flat_vertex glsl
{
    source flat.vert
    default_params
    {
        param_named_auto clip_from_object worldviewproj_matrix
    }
}
fragment_program flat_fragment glsl
{
    source flat.frag
}
material blue
{
    technique
    {
        pass
        {
            vertex_program_ref flat_vertex {}
            fragment_program_ref flat_fragment {}
        }
    }
}
"""


def create_root(fixed_function):
    root = Ogre.Root("", "", "ogre.log")
    Ogre.LogManager.getSingleton().getDefaultLog().setDebugOutputEnabled(False)
    plugins = f"/usr/lib/{sysconfig.get_config_var('MULTIARCH')}/OGRE/"
    root.loadPlugin(plugins + ("RenderSystem_GL" if fixed_function else "RenderSystem_GL3Plus"))
    root.loadPlugin(plugins + "Codec_STBI")
    root.setRenderSystem(root.getAvailableRenderers()[0])
    root.initialise(False)
    return root


def load_resources(directories):
    Path("blue.material").write_text(BLUE_MATERIAL)
    Path("flat.vert").write_text("#version 150\nuniform mat4 clip_from_object; in vec4 vertex;\n"
                                 "void main() { gl_Position = clip_from_object * vertex; }")
    Path("flat.frag").write_text("#version 150\nout vec4 color; void main() { color = vec4(0, 0, 1, 1); }")
    groups = Ogre.ResourceGroupManager.getSingleton()
    for directory in {".", *directories}:
        groups.addResourceLocation(directory, "FileSystem", GROUP)
    groups.initialiseAllResourceGroups()


def create_standard_material(name):
    material = Ogre.MaterialManager.getSingleton().create("standard", GROUP)
    material.getTechnique(0).getPass(0).createTextureUnitState(f"{name}_color.png")
    return "standard"


def add_quad(scene, material, size, z, mirrored=False):
    quad = scene.createManualObject()
    quad.begin(material)
    for u, v in ((0, 0), (0, 1), (1, 1), (1, 0)):
        quad.position((u - 0.5) * size, (0.5 - v) * size, z)
        quad.normal(0, 0, 1)
        quad.textureCoord(1 - u if mirrored else u, v)
    quad.quad(0, 1, 2, 3)
    quad.end()
    scene.getRootSceneNode().attachObject(quad)


def render_request(root, window, job, request):
    scene = root.createSceneManager()
    scene.setAmbientLight(Ogre.ColourValue(0, 0, 0))
    material = create_standard_material(request["name"]) if request["standard"] else request["name"]
    add_quad(scene, material, 1, 0, request["mirrored"])
    if request["floor"]:
        add_quad(scene, "blue", 3, request["floor"])
    if request["toLight"]:
        light = scene.createLight()
        light.setType(Ogre.Light.LT_DIRECTIONAL)
        node = scene.getRootSceneNode().createChildSceneNode()
        node.attachObject(light)
        node.setDirection(-Ogre.Vector3(*request["toLight"]))

    camera = scene.createCamera("camera")
    camera.setNearClipDistance(0.1)
    camera.setFarClipDistance(20)
    camera.setAspectRatio(1)
    camera.setFOVy(Ogre.Radian(Ogre.Degree(job["fov"])))
    if request["ortho"]:
        camera.setProjectionType(Ogre.PT_ORTHOGRAPHIC)
        camera.setOrthoWindowHeight(request["ortho"])
    node = scene.getRootSceneNode().createChildSceneNode(Ogre.Vector3(*request["eye"]))
    node.attachObject(camera)
    node.setFixedYawAxis(True, Ogre.Vector3(0, 0, 1))
    node.lookAt(Ogre.Vector3(0, 0, 0), Ogre.Node.TS_WORLD)

    window.addViewport(camera)
    window.update(False)
    window.writeContentsToFile(request["output"])
    window.removeAllViewports()
    root.destroySceneManager(scene)


def main():
    job = json.loads(Path(sys.argv[1]).read_text(encoding="utf-8"))
    root = create_root(any(request["standard"] for request in job["requests"]))
    window = root.createRenderWindow("Relief", job["size"], job["size"], False)
    load_resources(request["directory"] for request in job["requests"])
    for name in {request["name"] for request in job["requests"]}:
        # llvmpipe's anisotropic filter is too imprecise for decoding the hit from the uv ramp.
        Ogre.MaterialManager.getSingleton().getByName(name, GROUP).setTextureAnisotropy(1)
    for request in job["requests"]:
        render_request(root, window, job, request)
    log = Path("ogre.log").read_text(encoding="utf-8", errors="replace").splitlines()
    return "\n".join(line for line in log if re.search(r"\berror\b", line, re.IGNORECASE)) or 0


sys.exit(main())
