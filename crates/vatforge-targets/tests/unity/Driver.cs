using System;
using System.Collections.Generic;
using System.Globalization;
using System.IO;
using System.Linq;
using System.Text.Json;
using UnityEditor.AssetImporters;
using UnityEngine;
using Vatforge;

/// <summary>
/// Imports a package, and then runs a command for each line of its input and answers with a line of JSON. Commands about one
/// instance go to a VatPlayer, or to the last instance of a VatCrowd.
/// </summary>
sealed class Driver
{
    readonly GameObject owner = new GameObject("Owner"), viewer = new GameObject("Viewer");
    readonly List<string> signals = new List<string>();
    AssetImportContext context;
    VatPackage package;
    VatPlayer player;
    VatCrowd crowd;
    string[] words;

    int Last => crowd.count - 1;

    static void Main(string[] arguments)
    {
        JsonUtility.TestParser = (text, type) => JsonSerializer.Deserialize(text, type, Project.Json);
        var driver = new Driver { context = JsonUtility.FromJson<Project>(File.ReadAllText(arguments[0])).Import() };
        driver.package = (VatPackage)driver.context.TestObjects["package"];
        Application.TestEnterPlayMode(typeof(VatCrowd).Assembly);
        while (Console.ReadLine() is string line)
        {
            driver.words = line.Split(' ');
            object answer;
            try
            {
                answer = driver.Answer();
            }
            catch (Exception error) when (error is ArgumentException || error is InvalidOperationException)
            {
                answer = new { error = error.Message };
            }
            Console.WriteLine(JsonSerializer.Serialize(answer));
        }
    }

    float At(int word) => float.Parse(words[word], CultureInfo.InvariantCulture);

    object Answer() => words[0] switch
    {
        "import" => new { errors = context.TestErrors, dependencies = context.TestDependencies },
        "materials" => package.levels[0].materials.Select(Describe),
        "self-test" => SelfTest(),
        "frame" => Frame(),
        "pose" => Numbers(player ? player.GetPose() : crowd.GetPose(Last)),
        "matrix" => Numbers(player ? owner.transform.localToWorldMatrix : crowd.GetMatrix(Last)),
        "socket" => Numbers(player ? player.GetSocketMatrix(words[1]) : crowd.GetSocketMatrix(Last, words[1])),
        "shader" => player ? PlayerInputs() : Inputs((VatInstance)Buffer(0, "vatInstances").TestData[Last]),
        "uploaded" => new[] { Buffer(0, "vatInstances").TestUploaded, Buffer(0, "vatInstances").stride },
        "draws" => Enumerable.Range(0, Graphics.TestDraws.Count).Select(Draw),
        "field" => Field(),
        _ => Obey(),
    };

    object Obey()
    {
        var scale = words[0] == "scale" ? new Vector3(At(1), At(2), At(3)) : Vector3.one;
        switch (words[0])
        {
            case "player":
                player = owner.AddComponent<VatPlayer>();
                owner.AddComponent<MeshRenderer>();
                player.package = package;
                break;
            case "crowd":
                crowd = crowd ? crowd : owner.AddComponent<VatCrowd>();
                (crowd.package, crowd.count, crowd.viewer) = (package, (int)At(1), viewer.transform);
                crowd.Place(0, Enumerable.Repeat(Matrix4x4.Translate(Vector3.zero), crowd.count).ToArray());
                break;
            case "grid":
                Matrix4x4 Spot(int index) => Matrix4x4.Translate(new Vector3(index % (int)At(1), 0, index / (int)At(1)) * At(2));
                crowd.Place(0, Enumerable.Range(0, crowd.count).Select(Spot).ToArray());
                break;
            case "lod-scale": crowd.lodScale = At(1); break;
            case "view": viewer.transform.position = new Vector3(At(1), At(2), At(3)); break;
            case "play" when player: player.Play((int)At(1), At(2), At(3), At(4)); break;
            case "play": crowd.Play(Last, (int)At(1), At(2), At(3), At(4)); break;
            case "speed" when player: player.SetSpeed(At(1)); break;
            case "speed": crowd.SetSpeed(Last, At(1)); break;
            case "match" when player: player.MatchVelocity(At(1)); break;
            case "match": crowd.MatchVelocity(Last, At(1)); break;
            case "root" when player: player.SetRootMotion(true); break;
            case "root": crowd.SetRootMotion(Last, true); break;
            case "scale" when player: owner.transform.localScale = scale; break;
            case "scale": crowd.Place(Last, Matrix4x4.TRS(Vector3.zero, Quaternion.identity, scale)); break;
            case "tint" when player: player.SetTint(new Color(At(1), At(2), At(3))); break;
            case "tint": crowd.SetTint(Last, new Color(At(1), At(2), At(3))); break;
            case "parts" when player: player.SetParts(words[1..]); break;
            case "parts": crowd.SetParts(Last, words[1..]); break;
            case "hide": crowd.SetVisible(Last, false); break;
            case "prop": crowd.AddProp(words[1], new Mesh { name = "prop", subMeshCount = 1 }, new Material(package.levels[0].materials[0].shader)); break;
            case "hide-prop": crowd.SetPropVisible(Last, (int)At(1), false); break;
            case "listen" when player:
                player.ClipEvent += passed => signals.Add(passed.name);
                player.Finished += clip => signals.Add("finished");
                break;
            case "listen":
                crowd.ClipEvent += (index, passed) => signals.Add(passed.name);
                crowd.Finished += (index, clip) => signals.Add("finished");
                break;
            default: throw new NotSupportedException(words[0]);
        }
        return null;
    }

    object Frame()
    {
        signals.Clear();
        Graphics.TestDraws.Clear();
        Application.TestFrame(double.Parse(words[1], CultureInfo.InvariantCulture));
        return signals;
    }

    // The GPU is taken to decode the probes as the bake did, but for an error along y.
    object SelfTest()
    {
        using JsonDocument file = JsonDocument.Parse(File.ReadAllText(Path.ChangeExtension(context.assetPath, "vatprobe")));
        var vectors = new Queue<JsonElement>(file.RootElement.GetProperty("probes").EnumerateArray()
            .SelectMany(probe => new[] { probe.GetProperty("position"), probe.GetProperty("normal") }));
        Graphics.TestShade = material =>
        {
            JsonElement gltf = vectors.Dequeue();
            float error = material.GetFloat("_GivesNormal") == 0 ? At(1) : 0;
            return new Color(-gltf[0].GetSingle(), gltf[1].GetSingle() + error, gltf[2].GetSingle());
        };
        return VatSelfTest.Faults(context.assetPath);
    }

    object Field()
    {
        var field = owner.AddComponent<VatField>();
        field.table = new TextAsset(File.ReadAllText(words[1]));
        field.variants = new[] { new VatField.Variant { name = string.Join(" ", words[2..]), package = package } };
        Application.TestFrame(0);
        return Buffer(0, "vatInstances").TestData.Cast<VatInstance>().Select(each => Numbers(each.toWorld).Concat(Inputs(each)));
    }

    static GraphicsBuffer Buffer(int draw, string name) => (GraphicsBuffer)Graphics.TestDraws[draw].parameters.matProps.TestValues[name];

    static object Draw(int index)
    {
        (RenderParams parameters, Mesh mesh, int submesh, int count) = Graphics.TestDraws[index];
        int first = (int)(float)parameters.matProps.TestValues["vatFirst"];
        return new
        {
            mesh = mesh.name,
            submesh,
            instances = Buffer(index, "vatOrder").TestData.Skip(first).Take(count),
            min = Numbers(parameters.worldBounds.min)[..3],
            max = Numbers(parameters.worldBounds.max)[..3],
            mirrored = parameters.material.GetFloat("_Cull") == 1,
            shadows = parameters.shadowCastingMode.ToString(),
            prop = new[] { parameters.material.GetFloat("vatProp"), parameters.material.GetFloat("vatPropBit") },
        };
    }

    static object Describe(Material material) => new
    {
        keywords = material.TestKeywords,
        queue = material.renderQueue,
        values = material.TestValues.ToDictionary(each => each.Key, each => each.Value switch
        {
            Vector4 vector => Numbers(vector),
            Color color => Numbers(color),
            Texture => "texture",
            object other => other,
        }),
    };

    float[] PlayerInputs()
    {
        Vector4 Value(string name) => (Vector4)player.GetComponent<MeshRenderer>().TestBlock.TestValues[name];
        var epoch = new Vector4(((Vector4)Shader.TestGlobals.TestValues["vatClock"]).z, 0, 0, 0);
        return Inputs(new VatInstance { state = Value("vatState"), previous = Value("vatPrevious"), tint = Value("vatTint"), parts = Value("vatParts"), epochAndProps = epoch });
    }

    /// <summary>The two triples, the fade, the instance's clock, its tint, its shown parts and its hidden props.</summary>
    static float[] Inputs(VatInstance each)
    {
        var clock = (Vector4)Shader.TestGlobals.TestValues["vatClock"];
        return Numbers(each.state)[..3].Concat(Numbers(each.previous)[..3])
            .Concat(new[] { each.state.w, each.previous.w, clock.x + (clock.z - each.epochAndProps.x) })
            .Concat(Numbers(each.tint)[..3]).Concat(Numbers(each.parts)).Append(each.epochAndProps.y).ToArray();
    }

    static float[] Numbers(Vector4 v) => new[] { v.x, v.y, v.z, v.w };

    static float[] Numbers(VatPose pose) => new[] { pose.clip, pose.time };

    static float[] Numbers(Matrix4x4 matrix) => Enumerable.Range(0, 4).SelectMany(column => Numbers(matrix.GetColumn(column))[..3]).ToArray();
}
