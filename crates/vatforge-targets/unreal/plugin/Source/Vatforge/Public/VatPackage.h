#pragma once

#include "CoreMinimal.h"
#include "Engine/DataAsset.h"
#include "VatClips.h"
#include "VatPackage.generated.h"

class UStaticMesh;

/** What the text of a .vatplay file says. */
struct FVatContents
{
    Vat::Tables Tables;
    TArray<FString> Clips, Parts, Sockets;
    TArray<TArray<FString>> EventsOfClips;
    double CullMetres = 0;
};

/** An imported package. The import script makes it. */
UCLASS(BlueprintType)
class VATFORGE_API UVatPackage : public UDataAsset
{
    GENERATED_BODY()

public:
    UPROPERTY(EditAnywhere, BlueprintReadOnly, Category = "Vat")
    TObjectPtr<UStaticMesh> Mesh;

    /** The text of the .vatplay file. */
    UPROPERTY(EditAnywhere, AdvancedDisplay, Category = "Vat")
    FString Description;

    /** The result has no clips if the description cannot be read. */
    FVatContents Read() const;
};
