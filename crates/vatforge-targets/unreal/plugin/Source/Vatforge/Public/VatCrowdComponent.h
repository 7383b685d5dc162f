#pragma once

#include "CoreMinimal.h"
#include "Components/SceneComponent.h"
#include "VatPackage.h"
#include "VatState.h"
#include "VatCrowdComponent.generated.h"

class UInstancedStaticMeshComponent;
class UMaterialInstanceDynamic;

DECLARE_DYNAMIC_MULTICAST_DELEGATE_TwoParams(FVatSignal, int32, Index, const FString&, Name);

/** Plays a package on any number of instances. Their transforms are relative to this component. */
UCLASS(ClassGroup = Rendering, meta = (BlueprintSpawnableComponent))
class VATFORGE_API UVatCrowdComponent : public USceneComponent
{
    GENERATED_BODY()

public:
    UVatCrowdComponent();

    /** Set it before the first instance is added. */
    UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Vat", meta = (ExposeOnSpawn = true))
    TObjectPtr<UVatPackage> Package;

    /** Called with an event's name when an instance's current clip passes it. */
    UPROPERTY(BlueprintAssignable, Category = "Vat")
    FVatSignal OnClipEvent;

    /** Called with the clip's name when a clip that does not loop reaches its end. */
    UPROPERTY(BlueprintAssignable, Category = "Vat")
    FVatSignal OnFinished;

    /** Adds instances that play the first clip, and gives the index of the first of them, or -1. */
    UFUNCTION(BlueprintCallable, Category = "Vat")
    int32 AddInstances(const TArray<FTransform>& Transforms);

    /** Moves the instances from First on. A transform may mirror. */
    UFUNCTION(BlueprintCallable, Category = "Vat")
    void Place(int32 First, const TArray<FTransform>& Transforms);

    /** Starts a clip some seconds in, and fades out the one before over some seconds. */
    UFUNCTION(BlueprintCallable, Category = "Vat")
    void Play(int32 Index, const FString& Clip, float Speed = 1.f, float From = 0.f, float Fade = 0.f);

    /** Changes the speed without a jump. Zero holds the pose, and less plays backwards. */
    UFUNCTION(BlueprintCallable, Category = "Vat")
    void SetSpeed(int32 Index, float Speed);

    /** Sets the speed at which the feet keep up with so many centimetres a second. */
    UFUNCTION(BlueprintCallable, Category = "Vat")
    void MatchVelocity(int32 Index, float CentimetresPerSecond);

    /** Whether the clips' extracted root motion moves and turns an instance. */
    UFUNCTION(BlueprintCallable, Category = "Vat")
    void SetRootMotion(int32 Index, bool bOn);

    UFUNCTION(BlueprintCallable, Category = "Vat")
    void SetTint(int32 Index, FLinearColor Tint);

    UFUNCTION(BlueprintCallable, Category = "Vat")
    void SetInstanceVisible(int32 Index, bool bShown);

    /** Shows these parts, and hides the others. */
    UFUNCTION(BlueprintCallable, Category = "Vat")
    void SetParts(int32 Index, const TArray<FString>& Shown);

    /** Puts a mesh in every instance's socket, and gives the prop's number, or -1. */
    UFUNCTION(BlueprintCallable, Category = "Vat")
    int32 AddProp(const FString& Socket, UStaticMesh* Mesh);

    UFUNCTION(BlueprintCallable, Category = "Vat")
    void SetPropVisible(int32 Index, int32 Prop, bool bShown);

    UFUNCTION(BlueprintPure, Category = "Vat")
    void GetPose(int32 Index, FString& Clip, float& Time) const;

    UFUNCTION(BlueprintPure, Category = "Vat")
    FTransform GetInstanceTransform(int32 Index) const;

    /** In world space. */
    UFUNCTION(BlueprintPure, Category = "Vat")
    FTransform GetInstanceSocketTransform(int32 Index, const FString& Socket) const;

    virtual void TickComponent(float DeltaTime, ELevelTick TickType, FActorComponentTickFunction* TickFunction) override;
    virtual void OnComponentDestroyed(bool bDestroyingHierarchy) override;

private:
    struct FInstance
    {
        FTransform Transform;
        Vat::State State;
        FLinearColor Tint = FLinearColor::White;
        int32 HiddenParts[4] = {};
        uint32 HiddenProps = 0;
        bool bShown = true;
        bool bRootMotion = false;
    };

    bool Prepare();
    bool Has(int32 Index) const;
    int32 IndexOfName(const TArray<FString>& Names, const FString& Name, const TCHAR* Kind) const;
    double GameTime() const;
    void StepInstance(int32 Index, double Since, double Now);
    UInstancedStaticMeshComponent& Layer(int32 Model, bool bMirrored);
    void Show(int32 Model, int32 Index, const FTransform& Transform, bool bShown);
    void SendCustomData(int32 Index);

    /** The character's mesh, and then those of the props. */
    UPROPERTY(Transient)
    TArray<TObjectPtr<UStaticMesh>> Models;

    /** Two for each model, because Unreal turns the culling round for a whole component, not for a mirrored instance. */
    UPROPERTY(Transient)
    TArray<TObjectPtr<UInstancedStaticMeshComponent>> Layers;

    UPROPERTY(Transient)
    TArray<TObjectPtr<UMaterialInstanceDynamic>> ClockedMaterials;

    FVatContents Contents;
    TArray<FInstance> Instances;
    TArray<int32> PropSockets;
    TSet<int32> Moved, Changed, Movers;
    double Epoch = 0;
    int32 NextToMoveEpoch = 0;
};
