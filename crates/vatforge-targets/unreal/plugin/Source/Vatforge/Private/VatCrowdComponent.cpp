#include "VatCrowdComponent.h"

#include "Components/InstancedStaticMeshComponent.h"
#include "Engine/StaticMesh.h"
#include "Engine/World.h"
#include "GameFramework/Actor.h"
#include "Materials/MaterialInstanceDynamic.h"

DEFINE_LOG_CATEGORY_STATIC(LogVatforge, Log, All);

// An epoch is a multiple of this, and so a float holds it exactly.
static constexpr double VatEpochSeconds = 256;
// Each instance names its own epoch, so they can move to a new one a few at a time.
static constexpr int32 VatEpochMovesPerFrame = 1024;
static constexpr int32 VatCustomFloats = 16;
static constexpr int32 VatMaskBits = 24;
static constexpr int32 VatMaxProps = 32;

static FTransform ToVatTransform(const Vat::Placement& From)
{
    return FTransform(
        FQuat(From.Rotation[0], From.Rotation[1], From.Rotation[2], From.Rotation[3]),
        FVector(From.Position[0], From.Position[1], From.Position[2]),
        FVector(From.Scale[0], From.Scale[1], From.Scale[2]));
}

UVatCrowdComponent::UVatCrowdComponent()
{
    PrimaryComponentTick.bCanEverTick = true;
    // What the game changes in a frame is drawn in that frame.
    PrimaryComponentTick.TickGroup = TG_PostUpdateWork;
}

int32 UVatCrowdComponent::AddInstances(const TArray<FTransform>& Transforms)
{
    if (!Prepare())
    {
        return INDEX_NONE;
    }
    const int32 First = Instances.Num();
    for (const FTransform& Transform : Transforms)
    {
        Moved.Add(Instances.Num());
        FInstance& Instance = Instances.AddDefaulted_GetRef();
        Instance.Transform = Transform;
        Instance.State.Play(0, 1, 0, 0, GameTime());
    }
    return First;
}

void UVatCrowdComponent::Place(int32 First, const TArray<FTransform>& Transforms)
{
    for (int32 Offset = 0; Offset < Transforms.Num() && Has(First + Offset); ++Offset)
    {
        Instances[First + Offset].Transform = Transforms[Offset];
        Moved.Add(First + Offset);
    }
}

void UVatCrowdComponent::Play(int32 Index, const FString& Clip, float Speed, float From, float Fade)
{
    const int32 ClipIndex = Has(Index) ? IndexOfName(Contents.Clips, Clip, TEXT("clip")) : INDEX_NONE;
    if (ClipIndex != INDEX_NONE && ensureMsgf(FMath::IsFinite(Speed + From + Fade), TEXT("Play needs finite numbers")))
    {
        Instances[Index].State.Play(ClipIndex, Speed, From, Fade, GameTime());
        Changed.Add(Index);
    }
}

void UVatCrowdComponent::SetSpeed(int32 Index, float Speed)
{
    if (Has(Index) && ensureMsgf(FMath::IsFinite(Speed), TEXT("A speed must be finite")))
    {
        Instances[Index].State.SetSpeed(Contents.Tables, Speed, GameTime());
        Changed.Add(Index);
    }
}

void UVatCrowdComponent::MatchVelocity(int32 Index, float CentimetresPerSecond)
{
    if (Has(Index))
    {
        // A model's front is glTF's +Z, which is +Y here.
        const double Scale = FMath::Abs((Instances[Index].Transform * GetComponentTransform()).GetScale3D().Y);
        SetSpeed(Index, static_cast<float>(Instances[Index].State.SpeedFor(Contents.Tables, CentimetresPerSecond, Scale)));
    }
}

void UVatCrowdComponent::SetRootMotion(int32 Index, bool bOn)
{
    if (Has(Index))
    {
        Instances[Index].bRootMotion = bOn;
        Movers.Remove(Index);
        if (bOn)
        {
            Movers.Add(Index);
        }
    }
}

void UVatCrowdComponent::SetTint(int32 Index, FLinearColor Tint)
{
    if (Has(Index))
    {
        Instances[Index].Tint = Tint;
        Changed.Add(Index);
    }
}

void UVatCrowdComponent::SetInstanceVisible(int32 Index, bool bShown)
{
    if (Has(Index))
    {
        Instances[Index].bShown = bShown;
        Moved.Add(Index);
    }
}

void UVatCrowdComponent::SetParts(int32 Index, const TArray<FString>& Shown)
{
    if (!Has(Index))
    {
        return;
    }
    for (int32& Bits : Instances[Index].HiddenParts)
    {
        Bits = (1 << VatMaskBits) - 1;
    }
    for (const FString& Name : Shown)
    {
        const int32 Part = IndexOfName(Contents.Parts, Name, TEXT("part"));
        if (Part != INDEX_NONE)
        {
            Instances[Index].HiddenParts[Part / VatMaskBits] &= ~(1 << Part % VatMaskBits);
        }
    }
    Changed.Add(Index);
}

int32 UVatCrowdComponent::AddProp(const FString& Socket, UStaticMesh* Mesh)
{
    const int32 SocketIndex = Prepare() ? IndexOfName(Contents.Sockets, Socket, TEXT("socket")) : INDEX_NONE;
    const bool bFits = Mesh && PropSockets.Num() < VatMaxProps;
    if (SocketIndex == INDEX_NONE || !ensureMsgf(bFits, TEXT("A prop needs a mesh, and a crowd carries at most 32")))
    {
        return INDEX_NONE;
    }
    Models.Add(Mesh);
    Layers.SetNum(2 * Models.Num());
    return PropSockets.Add(SocketIndex);
}

void UVatCrowdComponent::SetPropVisible(int32 Index, int32 Prop, bool bShown)
{
    if (Has(Index) && ensureMsgf(PropSockets.IsValidIndex(Prop), TEXT("Give a number that AddProp gave")))
    {
        uint32& Hidden = Instances[Index].HiddenProps;
        Hidden = bShown ? Hidden & ~(1u << Prop) : Hidden | (1u << Prop);
    }
}

void UVatCrowdComponent::GetPose(int32 Index, FString& Clip, float& Time) const
{
    if (Has(Index))
    {
        Clip = Contents.Clips[Instances[Index].State.ClipIndex()];
        Time = static_cast<float>(Instances[Index].State.TimeAt(Contents.Tables, GameTime()));
    }
}

FTransform UVatCrowdComponent::GetInstanceTransform(int32 Index) const
{
    return Has(Index) ? Instances[Index].Transform : FTransform::Identity;
}

FTransform UVatCrowdComponent::GetInstanceSocketTransform(int32 Index, const FString& Socket) const
{
    const int32 SocketIndex = Has(Index) ? IndexOfName(Contents.Sockets, Socket, TEXT("socket")) : INDEX_NONE;
    if (SocketIndex == INDEX_NONE)
    {
        return FTransform::Identity;
    }
    const FInstance& Instance = Instances[Index];
    return ToVatTransform(Instance.State.SocketAt(Contents.Tables, SocketIndex, GameTime())) * Instance.Transform * GetComponentTransform();
}

void UVatCrowdComponent::TickComponent(float DeltaTime, ELevelTick TickType, FActorComponentTickFunction* TickFunction)
{
    Super::TickComponent(DeltaTime, TickType, TickFunction);
    // An actor's own time dilation changes DeltaTime, but not the clock.
    const double Now = GameTime(), Since = Now - GetWorld()->GetDeltaSeconds();
    if (OnClipEvent.IsBound() || OnFinished.IsBound())
    {
        for (int32 Index = 0; Index < Instances.Num(); ++Index)
        {
            StepInstance(Index, Since, Now);
        }
    }
    else
    {
        for (const int32 Index : Movers)
        {
            StepInstance(Index, Since, Now);
        }
    }
    if (Now - Epoch >= VatEpochSeconds)
    {
        Epoch = std::floor(Now / VatEpochSeconds) * VatEpochSeconds;
        NextToMoveEpoch = 0;
    }
    for (int32 Done = 0; Done < VatEpochMovesPerFrame && NextToMoveEpoch < Instances.Num(); ++Done)
    {
        Changed.Add(NextToMoveEpoch++);
    }
    for (const int32 Index : Moved)
    {
        Show(0, Index, Instances[Index].Transform, Instances[Index].bShown);
    }
    for (int32 Prop = 0; Prop < PropSockets.Num(); ++Prop)
    {
        for (int32 Index = 0; Index < Instances.Num(); ++Index)
        {
            const FInstance& Instance = Instances[Index];
            const FTransform InSocket = ToVatTransform(Instance.State.SocketAt(Contents.Tables, PropSockets[Prop], Now));
            Show(1 + Prop, Index, InSocket * Instance.Transform, Instance.bShown && (Instance.HiddenProps & (1u << Prop)) == 0);
        }
    }
    for (const int32 Index : Changed)
    {
        SendCustomData(Index);
    }
    Moved.Reset();
    Changed.Reset();
    for (UMaterialInstanceDynamic* Material : ClockedMaterials)
    {
        Material->SetScalarParameterValue(TEXT("CrowdClock"), static_cast<float>(Now - Epoch));
        Material->SetScalarParameterValue(TEXT("CrowdPreviousClock"), static_cast<float>(Since - Epoch));
        Material->SetScalarParameterValue(TEXT("CrowdEpoch"), static_cast<float>(Epoch));
    }
}

void UVatCrowdComponent::OnComponentDestroyed(bool bDestroyingHierarchy)
{
    for (UInstancedStaticMeshComponent* Each : Layers)
    {
        if (IsValid(Each))
        {
            Each->DestroyComponent();
        }
    }
    Super::OnComponentDestroyed(bDestroyingHierarchy);
}

bool UVatCrowdComponent::Prepare()
{
    if (Contents.Clips.IsEmpty() && Package && Package->Mesh)
    {
        Contents = Package->Read();
        Models = {Package->Mesh};
        Layers.SetNum(2);
    }
    UE_CLOG(Contents.Clips.IsEmpty(), LogVatforge, Error, TEXT("%s needs a Package that the import script made"), *GetName());
    return !Contents.Clips.IsEmpty();
}

bool UVatCrowdComponent::Has(int32 Index) const
{
    UE_CLOG(!Instances.IsValidIndex(Index), LogVatforge, Error, TEXT("%s has no instance %d"), *GetName(), Index);
    return Instances.IsValidIndex(Index);
}

int32 UVatCrowdComponent::IndexOfName(const TArray<FString>& Names, const FString& Name, const TCHAR* Kind) const
{
    const int32 Index = Names.IndexOfByPredicate([&Name](const FString& Each) { return Each.Equals(Name, ESearchCase::CaseSensitive); });
    UE_CLOG(Index == INDEX_NONE, LogVatforge, Error, TEXT("%s has no %s '%s', only: %s"), *GetName(), Kind, *Name, *FString::Join(Names, TEXT(", ")));
    return Index;
}

double UVatCrowdComponent::GameTime() const
{
    return GetWorld() ? GetWorld()->GetTimeSeconds() : 0;
}

void UVatCrowdComponent::StepInstance(int32 Index, double Since, double Now)
{
    std::vector<int> Events;
    FInstance& Instance = Instances[Index];
    const int32 Clip = Instance.State.ClipIndex();
    const Vat::State::Report Report = Instance.State.Step(Contents.Tables, Since, Now, Events, Instance.bRootMotion);
    if (Instance.bRootMotion)
    {
        Instance.Transform = ToVatTransform(Report.Move) * Instance.Transform;
        Moved.Add(Index);
    }
    // A listener may add instances, so the reference is not used past this point.
    for (const int Event : Events)
    {
        OnClipEvent.Broadcast(Index, Contents.EventsOfClips[Clip][Event]);
    }
    if (Report.bFinished)
    {
        OnFinished.Broadcast(Index, Contents.Clips[Clip]);
    }
}

// Every layer has all the instances, under the same indices. Those that it does not show have no size.
UInstancedStaticMeshComponent& UVatCrowdComponent::Layer(int32 Model, bool bMirrored)
{
    TObjectPtr<UInstancedStaticMeshComponent>& Found = Layers[2 * Model + (bMirrored ? 1 : 0)];
    if (!Found)
    {
        Found = NewObject<UInstancedStaticMeshComponent>(GetOwner(), NAME_None, RF_Transient);
        Found->SetupAttachment(this);
        Found->SetStaticMesh(Models[Model]);
        Found->SetReverseCulling(bMirrored);
        Found->SetCollisionEnabled(ECollisionEnabled::NoCollision);
        Found->SetCanEverAffectNavigation(false);
        Found->SetCullDistances(0, static_cast<int32>(Contents.CullMetres * 100));
        Found->SetNumCustomDataFloats(Model == 0 ? VatCustomFloats : 0);
        for (int32 Slot = 0; Model == 0 && Slot < Found->GetNumMaterials(); ++Slot)
        {
            if (UMaterialInstanceDynamic* Material = Found->CreateDynamicMaterialInstance(Slot))
            {
                Material->SetScalarParameterValue(TEXT("UseCrowdClock"), 1);
                ClockedMaterials.Add(Material);
            }
        }
        Found->RegisterComponent();
    }
    if (Found->GetInstanceCount() < Instances.Num())
    {
        TArray<FTransform> Unseen;
        for (int32 Index = Found->GetInstanceCount(); Index < Instances.Num(); ++Index)
        {
            Unseen.Add(FTransform(FQuat::Identity, Instances[Index].Transform.GetLocation(), FVector::ZeroVector));
            Changed.Add(Index);
        }
        Found->AddInstances(Unseen, false);
    }
    return *Found;
}

void UVatCrowdComponent::Show(int32 Model, int32 Index, const FTransform& Transform, bool bShown)
{
    const FTransform Unseen(FQuat::Identity, Transform.GetLocation(), FVector::ZeroVector);
    for (int32 Side = 0; Side < 2; ++Side)
    {
        const bool bMirrored = Side == 1, bHere = bShown && bMirrored == (Transform.GetDeterminant() < 0);
        if (bHere || Layers[2 * Model + Side])
        {
            Layer(Model, bMirrored).UpdateInstanceTransform(Index, bHere ? Transform : Unseen);
        }
    }
}

// The order is that of INSTANCE_DATA in vertex_node.py.
void UVatCrowdComponent::SendCustomData(int32 Index)
{
    const FInstance& Instance = Instances[Index];
    float Data[VatCustomFloats];
    const std::array<float, 8> Playback = Instance.State.Pack(Contents.Tables, Epoch);
    std::copy(Playback.begin(), Playback.end(), Data);
    Data[8] = Instance.Tint.R;
    Data[9] = Instance.Tint.G;
    Data[10] = Instance.Tint.B;
    for (int32 Word = 0; Word < 4; ++Word)
    {
        Data[11 + Word] = static_cast<float>(Instance.HiddenParts[Word]);
    }
    Data[15] = static_cast<float>(Epoch);
    for (int32 Side = 0; Side < 2; ++Side)
    {
        if (Layers[Side])
        {
            Layers[Side]->SetCustomData(Index, TArrayView<const float>(Data, VatCustomFloats));
        }
    }
}
