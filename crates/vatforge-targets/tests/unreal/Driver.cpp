// Reads a package's tables, and then runs a command for each line of its input and answers with a line of JSON. Commands
// about one instance go to the crowd's last. They are those of unity/Driver.cs, with lengths in metres.
#include <iostream>
#include <sstream>

#include "VatCrowdComponent.cpp"

using Layer = UInstancedStaticMeshComponent;

static std::vector<double> ReadNumbers()
{
    size_t Count;
    std::cin >> Count;
    std::vector<double> Numbers(Count);
    for (double& Number : Numbers) std::cin >> Number;
    return Numbers;
}

static TArray<FString> ReadNames()
{
    TArray<FString> Names;
    int32 Count;
    std::cin >> Count;
    while (Names.Num() < Count) std::cin >> Names.AddDefaulted_GetRef().Text;
    return Names;
}

static FVatContents Loaded;

FVatContents UVatPackage::Read() const { return Loaded; }

static void Load()
{
    Loaded = {{{}, ReadNumbers(), ReadNumbers()}, ReadNames(), ReadNames(), ReadNames(), {}, 0};
    for (int32 Index = 0; Index < Loaded.Clips.Num(); ++Index)
    {
        Vat::Clip& Clip = Loaded.Tables.Clips.emplace_back();
        std::cin >> Clip.Duration >> Clip.Speed >> Clip.bLoop >> Clip.bInterpolate >> Clip.FirstFrame >> Clip.FrameCount;
        for (auto* List : {&Clip.Jumps, &Clip.Track, &Clip.TrackTimes, &Clip.EventTimes}) *List = ReadNumbers();
        Loaded.EventsOfClips.Add(ReadNames());
    }
}

static std::string Json(const std::vector<double>& Numbers)
{
    std::ostringstream Text;
    Text.precision(12);
    for (const double Number : Numbers) Text << (Text.tellp() > 0 ? "," : "") << Number;
    return "[" + Text.str() + "]";
}

static std::string Json(const FTransform& Transform)
{
    std::vector<double> Numbers;
    for (const FVector& Column : {Transform.Axes[0], Transform.Axes[1], Transform.Axes[2], Transform.Origin})
        Numbers.insert(Numbers.end(), {Column.X, Column.Y, Column.Z});
    return Json(Numbers);
}

static std::string ShaderInputs(int32 Index)
{
    Layer& Plain = *Layer::TestRegistered[0];
    const std::vector<float>& Data = Plain.TestData.at(Index);
    auto& Values = Plain.TestMaterial.TestValues;
    std::vector<double> Numbers(Data.begin(), Data.begin() + 8);
    Numbers.push_back(Values.at("UseCrowdClock") * Values.at("CrowdClock") + (Values.at("CrowdEpoch") - Data.at(15)));
    for (int Slot = 8; Slot < 15; ++Slot) Numbers.push_back(Slot < 11 ? Data[Slot] : 16777215 - Data[Slot]);
    return Json(Numbers);
}

int main()
{
    Load();
    UStaticMesh Mesh;
    UVatPackage Package;
    UVatCrowdComponent Crowd;
    Package.Mesh = &Mesh;
    Crowd.Package = &Package;
    std::string Signals;
    const auto Signal = [&](const std::string& Name) { Signals += (Signals.empty() ? "\"" : ",\"") + Name + "\""; };
    int32 Last = -1;
    for (std::string Line; std::getline(std::cin >> std::ws, Line);)
    {
        std::istringstream Stream(Line);
        std::string Command, Answer = "null";
        TArray<FString> Words;
        Stream >> Command;
        for (std::string Word; Stream >> Word;) Words.Add({Word});
        const auto At = [&](int32 Word) { return std::stof(Words[Word].Text); };
        if (Command == "crowd")
        {
            TArray<FTransform> More;
            More.SetNum(At(0) - 1 - Last);
            Last = Crowd.AddInstances(More) + More.Num() - 1;
        }
        else if (Command == "play") Crowd.Play(Last, Loaded.Clips[At(0)], At(1), At(2), At(3));
        else if (Command == "speed") Crowd.SetSpeed(Last, At(0));
        else if (Command == "match") Crowd.MatchVelocity(Last, At(0) * 100);
        else if (Command == "root") Crowd.SetRootMotion(Last, true);
        else if (Command == "scale") Crowd.Place(Last, {FTransform(FQuat::Identity, FVector::ZeroVector, {At(0), At(2), At(1)})});
        else if (Command == "tint") Crowd.SetTint(Last, {At(0), At(1), At(2), 1});
        else if (Command == "parts") Crowd.SetParts(Last, Words);
        else if (Command == "hide") Crowd.SetInstanceVisible(Last, false);
        else if (Command == "prop") Crowd.AddProp(Words[0], &Mesh);
        else if (Command == "hide-prop") Crowd.SetPropVisible(Last, At(0), false);
        else if (Command == "matrix") Answer = Json(Crowd.GetInstanceTransform(Last));
        else if (Command == "socket") Answer = Json(Crowd.GetInstanceSocketTransform(Last, Words[0]));
        else if (Command == "shader") Answer = ShaderInputs(Last);
        else if (Command == "uploaded") Answer = Json({1.0 * Layer::TestRegistered[0]->TestWrites});
        else if (Command == "listen")
        {
            Crowd.OnClipEvent.Listener = [&](int32, const FString& Name) { Signal(Name.Text); };
            Crowd.OnFinished.Listener = [&](int32, const FString&) { Signal("finished"); };
        }
        else if (Command == "frame")
        {
            Signals.clear();
            TestWorld = {TestWorld.Time + std::stod(Words[0].Text), At(0)};
            Crowd.TickComponent(At(0), LEVELTICK_All, nullptr);
            Answer = "[" + Signals + "]";
        }
        else if (Command == "pose")
        {
            FString Clip;
            float Time = 0;
            Crowd.GetPose(Last, Clip, Time);
            Answer = Json({1.0 * Loaded.Clips.IndexOfByPredicate([&](const FString& Each) { return Each.Text == Clip.Text; }), Time});
        }
        else if (Command == "layers")
        {
            Answer = "";
            for (const Layer* Each : Layer::TestRegistered)
                Answer += (Answer.empty() ? "[[" : ",[") + std::to_string(Each->bTestReversed) + "," + Json(Each->TestTransforms[Last]) + "]";
            Answer += "]";
        }
        else return 1;
        std::cout << Answer << "\n";
    }
}
