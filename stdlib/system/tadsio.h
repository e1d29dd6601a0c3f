#charset "us-ascii"
#pragma once

// Built-in functions for the console: text, input, scripts, logs and banners.

intrinsic 'tads-io/030007'
{
    tadsSay(value, ...);
    setLogFile(file, logType?);
    clearScreen();
    morePrompt();
    inputLine();
    inputKey();
    inputEvent(timeout?);
    inputDialog(icon, prompt, buttons, defaultButton, cancelButton);
    inputFile(prompt, purpose, fileType, flags);
    timeDelay(milliseconds);
    systemInfo(question, ...);
    statusMode(mode);
    statusRight(text);
    resExists(name);
    setScriptFile(file, flags?);
    getLocalCharSet(purpose);
    flushOutput();
    inputLineTimeout(timeout?);
    inputLineCancel(reset);
    bannerCreate(parent, where, sibling, type, alignment, size, units, style);
    bannerDelete(banner);
    bannerClear(banner);
    bannerSay(banner, ...);
    bannerFlush(banner);
    bannerSizeToContents(banner);
    bannerGoTo(banner, row, column);
    bannerSetTextColor(banner, foreground, background);
    bannerSetScreenColor(banner, color);
    bannerGetInfo(banner);
    bannerSetSize(banner, size, units, advisory);
    logConsoleCreate(file, characterSet, width);
    logConsoleClose(console);
    logConsoleSay(console, ...);
    logInputEvent(event);
}

// setLogFile() types
#define LogTypeTranscript 1
#define LogTypeCommand    2
#define LogTypeScript     3

// The console with which logConsoleSay() writes to the main transcript alone
#define MainWindowLogHandle (-1)

// setScriptFile() flags, and the request that asks for those in force
#define ScriptFileQuiet    1
#define ScriptFileNonstop  2
#define ScriptFileEvent    4
#define ScriptReqGetStatus 0x7000

// The first element of an event
#define InEvtKey            1
#define InEvtTimeout        2
#define InEvtHref           3
#define InEvtNoTimeout      4
#define InEvtNotimeout      4
#define InEvtEof            5
#define InEvtLine           6
#define InEvtSysCommand     0x100
#define InEvtEndQuietScript 10000
#define InEvtEndScript      10003

// The second element of an InEvtSysCommand event
#define SaveCommand    0x0001
#define RestoreCommand 0x0002
#define UndoCommand    0x0003
#define QuitCommand    0x0004
#define CloseCommand   0x0005
#define HelpCommand    0x0006

// inputDialog() icons
#define InDlgIconNone     0
#define InDlgIconWarning  1
#define InDlgIconInfo     2
#define InDlgIconQuestion 3
#define InDlgIconError    4

// inputDialog() sets of buttons
#define InDlgOk          1
#define InDlgOkCancel    2
#define InDlgYesNo       3
#define InDlgYesNoCancel 4

// inputDialog() labels for single buttons
#define InDlgLblOk     1
#define InDlgLblCancel 2
#define InDlgLblYes    3
#define InDlgLblNo     4

// inputFile() purposes
#define InFileOpen 1
#define InFileSave 2

// inputFile() file types
#define FileTypeLog     2
#define FileTypeData    4
#define FileTypeCmd     5
#define FileTypeText    7
#define FileTypeBin     8
#define FileTypeUnknown 11
#define FileTypeT3Image 12
#define FileTypeT3Save  15

// The first element of the result of inputFile()
#define InFileSuccess 0
#define InFileFailure 1
#define InFileCancel  2

// systemInfo() questions about the interpreter
#define SysInfoVersion     2
#define SysInfoOsName      3
#define SysInfoTextHilite  31
#define SysInfoTextColors  32
#define SysInfoBanners     33
#define SysInfoInterpClass 34

// systemInfo() questions about pictures
#define SysInfoJpeg     5
#define SysInfoPng      6
#define SysInfoPngTrans 25
#define SysInfoPngAlpha 26
#define SysInfoMng      28
#define SysInfoMngTrans 29
#define SysInfoMngAlpha 30

// systemInfo() questions about sound
#define SysInfoWav            7
#define SysInfoMidi           8
#define SysInfoWavMidiOvl     9
#define SysInfoWavOvl         10
#define SysInfoMpeg           15
#define SysInfoMpeg1          16
#define SysInfoMpeg2          17
#define SysInfoMpeg3          18
#define SysInfoOgg            27
#define SysInfoAudioFade      35
#define SysInfoAudioCrossfade 36

// systemInfo() questions about links
#define SysInfoLinksHttp   20
#define SysInfoLinksFtp    21
#define SysInfoLinksNews   22
#define SysInfoLinksMailto 23
#define SysInfoLinksTelnet 24

// systemInfo() questions about what the player has switched on
#define SysInfoPrefImages 11
#define SysInfoPrefSounds 12
#define SysInfoPrefMusic  13
#define SysInfoPrefLinks  14

// Answers to SysInfoTextColors
#define SysInfoTxcNone     0
#define SysInfoTxcParam    1
#define SysInfoTxcAnsiFg   2
#define SysInfoTxcAnsiFgBg 3
#define SysInfoTxcRGB      4

// Answers to SysInfoInterpClass
#define SysInfoIClassText    1
#define SysInfoIClassTextGUI 2
#define SysInfoIClassHTML    3

// Flags in the answers to SysInfoAudioFade and SysInfoAudioCrossfade
#define SysInfoFadeMPEG 0x0001
#define SysInfoFadeOGG  0x0002
#define SysInfoFadeWAV  0x0004
#define SysInfoFadeMIDI 0x0008

// statusMode() modes
#define StatModeNormal 0
#define StatModeStatus 1

// getLocalCharSet() purposes
#define CharsetDisplay  1
#define CharsetFileName 2
#define CharsetFileCont 3

// A new banner's place among its siblings
#define BannerFirst  1
#define BannerLast   2
#define BannerBefore 3
#define BannerAfter  4

// Banner types
#define BannerTypeText     1
#define BannerTypeTextGrid 2

// The edge of its parent that a banner takes
#define BannerAlignTop    0
#define BannerAlignBottom 1
#define BannerAlignLeft   2
#define BannerAlignRight  3

// Banner size units
#define BannerSizePercent  1
#define BannerSizeAbsolute 2

// Banner style flags
#define BannerStyleBorder      0x0001
#define BannerStyleVScroll     0x0002
#define BannerStyleHScroll     0x0004
#define BannerStyleAutoVScroll 0x0008
#define BannerStyleAutoHScroll 0x0010
#define BannerStyleTabAlign    0x0020
#define BannerStyleMoreMode    0x0040
#define BannerStyleHStrut      0x0080
#define BannerStyleVStrut      0x0100

// Colours that follow the player's settings
#define ColorTransparent 0x01000000
#define ColorText        0x02000000
#define ColorTextBg      0x03000000
#define ColorStatusText  0x04000000
#define ColorStatusBg    0x05000000
#define ColorInput       0x06000000

// Fixed colours, with each part from 0 to 255
#define ColorRGB(r, g, b) ((((r) & 0xff) << 16) + (((g) & 0xff) << 8) + ((b) & 0xff))
#define ColorAqua    ColorRGB(0, 255, 255)
#define ColorBlack   ColorRGB(0, 0, 0)
#define ColorBlue    ColorRGB(0, 0, 255)
#define ColorCyan    ColorAqua
#define ColorFuchsia ColorRGB(255, 0, 255)
#define ColorGray    ColorRGB(128, 128, 128)
#define ColorGreen   ColorRGB(0, 128, 0)
#define ColorLime    ColorRGB(0, 255, 0)
#define ColorMagenta ColorFuchsia
#define ColorMaroon  ColorRGB(128, 0, 0)
#define ColorNavy    ColorRGB(0, 0, 128)
#define ColorOlive   ColorRGB(128, 128, 0)
#define ColorPurple  ColorRGB(128, 0, 128)
#define ColorRed     ColorRGB(255, 0, 0)
#define ColorSilver  ColorRGB(192, 192, 192)
#define ColorTeal    ColorRGB(0, 128, 128)
#define ColorWhite   ColorRGB(255, 255, 255)
#define ColorYellow  ColorRGB(255, 255, 0)
