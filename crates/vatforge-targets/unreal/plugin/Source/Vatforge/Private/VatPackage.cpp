#include "VatPackage.h"

#include "Dom/JsonObject.h"
#include "Modules/ModuleManager.h"
#include "Serialization/JsonReader.h"
#include "Serialization/JsonSerializer.h"

IMPLEMENT_MODULE(FDefaultModuleImpl, Vatforge)

static std::vector<double> ReadVatNumbers(const FJsonObject& Owner, const TCHAR* Field)
{
    std::vector<double> Numbers;
    const TArray<TSharedPtr<FJsonValue>>* Values = nullptr;
    if (Owner.TryGetArrayField(Field, Values))
    {
        for (const TSharedPtr<FJsonValue>& Value : *Values)
        {
            Numbers.push_back(Value->AsNumber());
        }
    }
    return Numbers;
}

FVatContents UVatPackage::Read() const
{
    FVatContents Contents;
    TSharedPtr<FJsonObject> Root;
    if (!FJsonSerializer::Deserialize(TJsonReaderFactory<>::Create(Description), Root) || !Root.IsValid())
    {
        return Contents;
    }
    for (const TSharedPtr<FJsonValue>& Value : Root->GetArrayField(TEXT("clips")))
    {
        const FJsonObject& Source = *Value->AsObject();
        Vat::Clip& Clip = Contents.Tables.Clips.emplace_back();
        Clip.Duration = Source.GetNumberField(TEXT("duration"));
        Clip.Speed = Source.GetNumberField(TEXT("speed"));
        Clip.bLoop = Source.GetBoolField(TEXT("loop"));
        Clip.bInterpolate = Source.GetBoolField(TEXT("interpolate"));
        Clip.FirstFrame = Source.GetIntegerField(TEXT("firstFrame"));
        Clip.FrameCount = Source.GetIntegerField(TEXT("frameCount"));
        Clip.Jumps = ReadVatNumbers(Source, TEXT("jumps"));
        Clip.Track = ReadVatNumbers(Source, TEXT("track"));
        Clip.TrackTimes = ReadVatNumbers(Source, TEXT("trackTimes"));
        Contents.Clips.Add(Source.GetStringField(TEXT("name")));
        TArray<FString>& Events = Contents.EventsOfClips.AddDefaulted_GetRef();
        for (const TSharedPtr<FJsonValue>& Event : Source.GetArrayField(TEXT("events")))
        {
            Events.Add(Event->AsObject()->GetStringField(TEXT("name")));
            Clip.EventTimes.push_back(Event->AsObject()->GetNumberField(TEXT("time")));
        }
    }
    Root->TryGetStringArrayField(TEXT("parts"), Contents.Parts);
    Contents.Tables.SocketAnchors = ReadVatNumbers(*Root, TEXT("socketAnchors"));
    Contents.Tables.SocketFrames = ReadVatNumbers(*Root, TEXT("socketFrames"));
    if (!Contents.Tables.SocketFrames.empty())
    {
        Root->TryGetStringArrayField(TEXT("sockets"), Contents.Sockets);
    }
    Contents.CullMetres = Root->GetNumberField(TEXT("cullDistance"));
    return Contents;
}
