; Installs for this user, with no administrator's rights, or with /AllUsers for everyone. windows.py sets the defines.
Unicode true
ManifestDPIAware true
RequestExecutionLevel user
SetCompressor /SOLID lzma
Name Parfocal
OutFile "${OUTPUT}"
BrandingText "Parfocal ${VERSION}"

VIProductVersion "${VERSION}.0"
VIAddVersionKey ProductName Parfocal
VIAddVersionKey FileDescription "Parfocal Setup"
VIAddVersionKey FileVersion "${VERSION}"
VIAddVersionKey LegalCopyright "BSD 3-Clause licence"

!include FileFunc.nsh
!include LogicLib.nsh
!include MUI2.nsh
!include WinVer.nsh
!include x64.nsh
!include "${GENERATED}"

!ifdef SIGN
  !uninstfinalize '$%PARFOCAL_SIGN% "%1"' = 0
!endif

!define ENTRY "Software\Microsoft\Windows\CurrentVersion\Uninstall\Parfocal"
!define TYPE "Parfocal.Stack"
!define MUI_ICON parfocal.ico
!define MUI_UNICON parfocal.ico

!insertmacro MUI_PAGE_DIRECTORY
!insertmacro MUI_PAGE_INSTFILES
!ifdef WINDOW
  !define MUI_FINISHPAGE_RUN "$INSTDIR\parfocal-gui.exe"
!endif
!insertmacro MUI_PAGE_FINISH
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE English

!macro Refuse MESSAGE
  MessageBox MB_OK|MB_ICONSTOP "${MESSAGE}" /SD IDOK
  SetErrorLevel 2
  Abort
!macroend

; Windows does not let a running program be opened for writing.
!macro RefuseWhileRunning PROGRAM
  ${If} ${FileExists} "${PROGRAM}"
    ClearErrors
    FileOpen $R0 "${PROGRAM}" a
    ${If} ${Errors}
      !insertmacro Refuse "${PROGRAM} is running, or may not be changed. Close Parfocal, and try again."
    ${EndIf}
    FileClose $R0
  ${EndIf}
!macroend

!macro Offer ENDING
  WriteRegStr SHCTX "Software\Classes\${ENDING}\OpenWithProgids" "${TYPE}" ""
!macroend

!macro Withdraw ENDING
  DeleteRegValue SHCTX "Software\Classes\${ENDING}\OpenWithProgids" "${TYPE}"
!macroend

!macro TellExplorer
  System::Call "shell32::SHChangeNotify(i 0x08000000, i 0, p 0, p 0)" ; SHCNE_ASSOCCHANGED
!macroend

Function .onInit
  ${IfNot} ${AtLeastWin10}
  ${OrIfNot} ${RunningX64}
    !insertmacro Refuse "Parfocal needs 64-bit Windows 10 or later."
  ${EndIf}
  SetRegView 64
  StrCpy $1 "$LOCALAPPDATA\Programs\Parfocal"
  ${GetParameters} $0
  ClearErrors
  ${GetOptions} $0 /AllUsers $0
  ${IfNot} ${Errors}
    UserInfo::GetAccountType
    Pop $0
    ${If} $0 != Admin
      !insertmacro Refuse "/AllUsers needs an administrator. Without it, Parfocal installs for you alone."
    ${EndIf}
    SetShellVarContext all
    StrCpy $1 "$PROGRAMFILES64\Parfocal"
  ${EndIf}
  ; Unless /D has set it.
  ${IfThen} $INSTDIR == "" ${|} ReadRegStr $INSTDIR SHCTX "${ENTRY}" InstallLocation ${|}
  ${IfThen} $INSTDIR == "" ${|} StrCpy $INSTDIR $1 ${|}
FunctionEnd

Section
  ClearErrors
  CreateDirectory $INSTDIR
  GetTempFileName $0 $INSTDIR
  ${If} ${Errors}
    !insertmacro Refuse "$INSTDIR cannot be written. Choose another folder."
  ${EndIf}
  Delete $0

  ; An older version goes first, as only it knows its files.
  ReadRegStr $0 SHCTX "${ENTRY}" InstallLocation
  ${If} $0 != ""
  ${AndIf} ${FileExists} "$0\uninstall.exe"
    ExecWait '"$0\uninstall.exe" /S _?=$0' $1
    ${If} $1 != 0
      !insertmacro Refuse "The Parfocal in $0 cannot be removed. Close it, and try again."
    ${EndIf}
    Delete "$0\uninstall.exe"
    RMDir $0
  ${EndIf}

  SetOutPath $INSTDIR
  ClearErrors
  File /r "${ROOT}\*"
  WriteUninstaller "$INSTDIR\uninstall.exe"
  ${If} ${Errors}
    !insertmacro Refuse "Not all files could be written to $INSTDIR. Free some space, and try again."
  ${EndIf}

  CreateShortcut "$SMPROGRAMS\Parfocal command line.lnk" "$INSTDIR\Command line.cmd" "" "$INSTDIR\parfocal.exe"
  !ifdef WINDOW
    CreateShortcut "$SMPROGRAMS\Parfocal.lnk" "$INSTDIR\parfocal-gui.exe"
    WriteRegStr SHCTX "Software\Classes\${TYPE}" "" "Microscope stack"
    WriteRegStr SHCTX "Software\Classes\${TYPE}\shell\open\command" "" '"$INSTDIR\parfocal-gui.exe" "%1"'
    !insertmacro ForEachEnding Offer
    !insertmacro TellExplorer
  !endif

  WriteRegStr SHCTX "${ENTRY}" DisplayName Parfocal
  WriteRegStr SHCTX "${ENTRY}" DisplayVersion "${VERSION}"
  WriteRegStr SHCTX "${ENTRY}" DisplayIcon "$INSTDIR\parfocal.exe"
  WriteRegStr SHCTX "${ENTRY}" Publisher "The Parfocal project"
  WriteRegStr SHCTX "${ENTRY}" InstallLocation $INSTDIR
  WriteRegStr SHCTX "${ENTRY}" UninstallString '"$INSTDIR\uninstall.exe"'
  WriteRegStr SHCTX "${ENTRY}" QuietUninstallString '"$INSTDIR\uninstall.exe" /S'
  WriteRegDWORD SHCTX "${ENTRY}" NoModify 1
  WriteRegDWORD SHCTX "${ENTRY}" NoRepair 1
SectionEnd

Function un.onInit
  SetRegView 64
  ReadRegStr $0 HKLM "${ENTRY}" InstallLocation
  ${IfThen} $0 == $INSTDIR ${|} SetShellVarContext all ${|}
  !insertmacro RefuseWhileRunning "$INSTDIR\parfocal.exe"
  !insertmacro RefuseWhileRunning "$INSTDIR\parfocal-gui.exe"
FunctionEnd

; Results, presets and preferences stay.
Section Uninstall
  !insertmacro RemoveFiles
  Delete "$INSTDIR\uninstall.exe"
  RMDir $INSTDIR
  Delete "$SMPROGRAMS\Parfocal.lnk"
  Delete "$SMPROGRAMS\Parfocal command line.lnk"
  !insertmacro ForEachEnding Withdraw
  DeleteRegKey SHCTX "Software\Classes\${TYPE}"
  DeleteRegKey SHCTX "${ENTRY}"
  !insertmacro TellExplorer
SectionEnd
