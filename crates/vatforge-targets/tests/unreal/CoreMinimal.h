// Stand-ins for what the plugin uses of Unreal, with its own signatures. Every other header of the engine is this one.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <functional>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#define VATFORGE_API
#define UCLASS(...)
#define UPROPERTY(...)
#define UFUNCTION(...)
#define GENERATED_BODY()
#define TEXT(text) text
#define IMPLEMENT_MODULE(kind, name)
#define DEFINE_LOG_CATEGORY_STATIC(name, usual, most) struct name
#define UE_CLOG(condition, category, level, ...) ((condition) ? (std::fprintf(stderr, __VA_ARGS__), 0) : 0)
#define ensureMsgf(condition, text) ((condition) || (std::fputs(text, stderr), false))
#define DECLARE_DYNAMIC_MULTICAST_DELEGATE_TwoParams(Name, A, First, B, Second) \
    struct Name { std::function<void(A, B)> Listener; bool IsBound() const { return !!Listener; } void Broadcast(A First, B Second) { if (Listener) Listener(First, Second); } }

using int32 = std::int32_t;
using uint32 = std::uint32_t;
using TCHAR = char;
template <class T> using TObjectPtr = T*;
enum { INDEX_NONE = -1 };
enum EName { NAME_None };
enum EObjectFlags { RF_Transient };
enum ELevelTick { LEVELTICK_All };
enum ETickingGroup { TG_PostUpdateWork };
namespace ESearchCase { enum Type { CaseSensitive }; }
namespace ECollisionEnabled { enum Type { NoCollision }; }

template <class T> struct TArray
{
    std::vector<T> All;
    TArray(std::initializer_list<T> Items = {}) : All(Items) {}
    int32 Num() const { return static_cast<int32>(All.size()); }
    bool IsEmpty() const { return All.empty(); }
    bool IsValidIndex(int32 Index) const { return Index >= 0 && Index < Num(); }
    int32 Add(const T& Item) { All.push_back(Item); return Num() - 1; }
    T& AddDefaulted_GetRef() { return All.emplace_back(); }
    void SetNum(int32 Count) { All.resize(Count); }
    T& operator[](int32 Index) { return All.at(Index); }
    const T& operator[](int32 Index) const { return All.at(Index); }
    auto begin() const { return All.begin(); }
    auto end() const { return All.end(); }
    template <class P> int32 IndexOfByPredicate(P Test) const
    {
        const auto Found = std::find_if(begin(), end(), Test);
        return Found == end() ? INDEX_NONE : static_cast<int32>(Found - begin());
    }
};

template <class T> struct TArrayView { T* Data; int32 Count; TArrayView(T* InData, int32 InCount) : Data(InData), Count(InCount) {} };

template <class T> struct TSet
{
    std::set<T> All;
    void Add(T Item) { All.insert(Item); }
    void Remove(T Item) { All.erase(Item); }
    void Reset() { All.clear(); }
    auto begin() const { return All.begin(); }
    auto end() const { return All.end(); }
};

struct FString
{
    std::string Text;
    const TCHAR* operator*() const { return Text.c_str(); }
    bool Equals(const FString& Other, ESearchCase::Type) const { return Text == Other.Text; }
    static FString Join(const TArray<FString>& Parts, const TCHAR* Between)
    {
        FString Result;
        for (const FString& Part : Parts) Result.Text += (Result.Text.empty() ? "" : Between) + Part.Text;
        return Result;
    }
};

struct FMath { static bool IsFinite(float Value) { return std::isfinite(Value); } static double Abs(double Value) { return std::abs(Value); } };
struct FLinearColor { float R, G, B, A; static const FLinearColor White; };
inline const FLinearColor FLinearColor::White{1, 1, 1, 1};

struct FVector
{
    double X, Y, Z;
    FVector(double InX, double InY, double InZ) : X(InX), Y(InY), Z(InZ) {}
    FVector operator+(FVector V) const { return {X + V.X, Y + V.Y, Z + V.Z}; }
    static const FVector ZeroVector;
};
inline const FVector FVector::ZeroVector{0, 0, 0};

struct FQuat
{
    double X, Y, Z, W;
    FQuat(double InX, double InY, double InZ, double InW) : X(InX), Y(InY), Z(InZ), W(InW) {}
    FQuat operator*(FQuat Q) const
    {
        return {W * Q.X + X * Q.W + Y * Q.Z - Z * Q.Y, W * Q.Y - X * Q.Z + Y * Q.W + Z * Q.X,
                W * Q.Z + X * Q.Y - Y * Q.X + Z * Q.W, W * Q.W - X * Q.X - Y * Q.Y - Z * Q.Z};
    }
    static const FQuat Identity;
};
inline const FQuat FQuat::Identity{0, 0, 0, 1};

/** It is kept as three axes and an origin. As in Unreal, A * B applies A first. */
struct FTransform
{
    FVector Axes[3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}, Origin{0, 0, 0};
    FTransform() = default;
    FTransform(const FQuat& Q, const FVector& Translation, const FVector& Scale) : Origin(Translation)
    {
        const FQuat Scaled[] = {{Scale.X, 0, 0, 0}, {0, Scale.Y, 0, 0}, {0, 0, Scale.Z, 0}};
        for (int Axis = 0; Axis < 3; ++Axis)
        {
            const FQuat Turned = Q * Scaled[Axis] * FQuat(-Q.X, -Q.Y, -Q.Z, Q.W);
            Axes[Axis] = {Turned.X, Turned.Y, Turned.Z};
        }
    }
    FVector TransformVector(FVector V) const
    {
        const auto Times = [](FVector A, double B) { return FVector(A.X * B, A.Y * B, A.Z * B); };
        return Times(Axes[0], V.X) + Times(Axes[1], V.Y) + Times(Axes[2], V.Z);
    }
    FTransform operator*(const FTransform& Then) const
    {
        FTransform Result;
        for (int Axis = 0; Axis < 3; ++Axis) Result.Axes[Axis] = Then.TransformVector(Axes[Axis]);
        Result.Origin = Then.TransformVector(Origin) + Then.Origin;
        return Result;
    }
    FVector GetLocation() const { return Origin; }
    FVector GetScale3D() const
    {
        const auto Length = [](FVector V) { return std::hypot(V.X, V.Y, V.Z); };
        return {Length(Axes[0]), Length(Axes[1]), Length(Axes[2])};
    }
    double GetDeterminant() const
    {
        const auto& [A, B, C] = Axes;
        return A.X * (B.Y * C.Z - B.Z * C.Y) - A.Y * (B.X * C.Z - B.Z * C.X) + A.Z * (B.X * C.Y - B.Y * C.X);
    }
    static const FTransform Identity;
};
inline const FTransform FTransform::Identity;

struct UObject { virtual ~UObject() = default; FString GetName() const { return {"Object"}; } };
struct UDataAsset : UObject {};
struct AActor : UObject {};
class UStaticMesh : public UObject {};
inline bool IsValid(const UObject* Object) { return Object; }
template <class T> T* NewObject(UObject*, EName, EObjectFlags) { return new T; }

struct UWorld { double Time = 0; float Delta = 0; double GetTimeSeconds() const { return Time; } float GetDeltaSeconds() const { return Delta; } };
inline UWorld TestWorld;

class UMaterialInstanceDynamic : public UObject
{
public:
    std::map<std::string, float> TestValues;
    void SetScalarParameterValue(const TCHAR* Name, float Value) { TestValues[Name] = Value; }
};

struct FActorComponentTickFunction { bool bCanEverTick = false; ETickingGroup TickGroup{}; };

struct USceneComponent : UObject
{
    using Super = USceneComponent;
    FActorComponentTickFunction PrimaryComponentTick;
    UWorld* GetWorld() const { return &TestWorld; }
    AActor* GetOwner() const { return nullptr; }
    const FTransform& GetComponentTransform() const { return FTransform::Identity; }
    void SetupAttachment(USceneComponent*) {}
    void SetCanEverAffectNavigation(bool) {}
    void DestroyComponent() {}
    virtual void TickComponent(float, ELevelTick, FActorComponentTickFunction*) {}
    virtual void OnComponentDestroyed(bool) {}
};

class UInstancedStaticMeshComponent : public USceneComponent
{
public:
    static inline std::vector<UInstancedStaticMeshComponent*> TestRegistered;
    TArray<FTransform> TestTransforms;
    std::map<int32, std::vector<float>> TestData;
    UMaterialInstanceDynamic TestMaterial;
    int32 TestFloats = 0, TestWrites = 0;
    bool bTestReversed = false;

    void RegisterComponent() { TestRegistered.push_back(this); }
    void SetStaticMesh(UStaticMesh*) {}
    void SetCollisionEnabled(ECollisionEnabled::Type) {}
    void SetCullDistances(int32, int32) {}
    void SetReverseCulling(bool bReversed) { bTestReversed = bReversed; }
    void SetNumCustomDataFloats(int32 Count) { TestFloats = Count; }
    int32 GetNumMaterials() const { return 1; }
    int32 GetInstanceCount() const { return TestTransforms.Num(); }
    UMaterialInstanceDynamic* CreateDynamicMaterialInstance(int32) { return &TestMaterial; }
    void AddInstances(const TArray<FTransform>& Transforms, bool) { for (const FTransform& Each : Transforms) TestTransforms.Add(Each); }
    void UpdateInstanceTransform(int32 Index, const FTransform& Transform) { TestTransforms[Index] = Transform; }
    void SetCustomData(int32 Index, TArrayView<const float> Floats)
    {
        TestData[Index].assign(Floats.Data, Floats.Data + std::min(Floats.Count, TestFloats));
        ++TestWrites;
    }
};

// JSON is only declared: VatPackage.cpp is compiled, and not run.
template <class T> struct TSharedPtr : std::shared_ptr<T> { bool IsValid() const; };
struct FJsonObject;
struct FJsonValue { double AsNumber() const; const TSharedPtr<FJsonObject>& AsObject() const; };
struct FJsonObject
{
    double GetNumberField(const TCHAR*) const;
    int32 GetIntegerField(const TCHAR*) const;
    bool GetBoolField(const TCHAR*) const;
    FString GetStringField(const TCHAR*) const;
    const TArray<TSharedPtr<FJsonValue>>& GetArrayField(const TCHAR*) const;
    bool TryGetArrayField(const TCHAR*, const TArray<TSharedPtr<FJsonValue>>*&) const;
    bool TryGetStringArrayField(const TCHAR*, TArray<FString>&) const;
};
template <class = TCHAR> struct TJsonReaderFactory { static int Create(const FString&); };
struct FJsonSerializer { static bool Deserialize(int, TSharedPtr<FJsonObject>&); };
