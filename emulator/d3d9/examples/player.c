/*
 * A video player that survives a lost, occluded, hung or removed device. Its film is moving colour bars in YUY2.
 *
 *     x86_64-w64-mingw32-gcc -Wall -Wextra player.c -o player.exe -ld3d9 -lgdi32
 *     player.exe [FRAMES [SCREENSHOT.bmp]]
 *
 * It knows nothing of flipcheck, and runs on any d3d9.dll.
 */
#include <d3d9.h>
#include <stdio.h>
#include <stdlib.h>

enum { FILM_WIDTH = 320, FILM_HEIGHT = 180, WINDOW_WIDTH = 640, WINDOW_HEIGHT = 360, BARS = 8 };

/* Y, U and V of white, yellow, cyan, green, magenta, red, blue and black. */
static const BYTE COLOURS[BARS][3] = {{235, 128, 128}, {210, 16, 146}, {170, 166, 16},  {145, 54, 34},
                                      {106, 202, 222}, {81, 90, 240},  {41, 240, 110}, {16, 128, 128}};

static HWND window;
static IDirect3D9Ex *direct3d;
static IDirect3DDevice9Ex *device;
static IDirect3DSurface9 *picture;

static void require(HRESULT result, const char *what) {
    if (FAILED(result)) {
        fprintf(stderr, "%s failed with %#lx\n", what, (unsigned long)result);
        exit(1);
    }
}

static D3DPRESENT_PARAMETERS parameters(void) {
    return (D3DPRESENT_PARAMETERS){.Windowed = TRUE, .BackBufferCount = 2, .SwapEffect = D3DSWAPEFFECT_FLIPEX,
                                   .Flags = D3DPRESENTFLAG_VIDEO, .PresentationInterval = D3DPRESENT_INTERVAL_ONE};
}

static void make_picture(void) {
    require(IDirect3DDevice9Ex_CreateOffscreenPlainSurface(device, FILM_WIDTH, FILM_HEIGHT, D3DFMT_YUY2,
                                                           D3DPOOL_DEFAULT, &picture, NULL),
            "CreateOffscreenPlainSurface");
}

static void open_device(void) {
    D3DPRESENT_PARAMETERS wanted = parameters();
    require(Direct3DCreate9Ex(D3D_SDK_VERSION, &direct3d), "Direct3DCreate9Ex");
    require(IDirect3D9Ex_CreateDeviceEx(direct3d, 0, D3DDEVTYPE_HAL, window, D3DCREATE_HARDWARE_VERTEXPROCESSING,
                                        &wanted, NULL, &device),
            "CreateDeviceEx");
    make_picture();
}

static void close_device(void) {
    IDirect3DSurface9_Release(picture);
    IDirect3DDevice9Ex_Release(device);
    IDirect3D9Ex_Release(direct3d);
}

static void reset_device(void) {
    D3DPRESENT_PARAMETERS wanted = parameters();
    IDirect3DSurface9_Release(picture);
    require(IDirect3DDevice9Ex_ResetEx(device, &wanted, NULL), "ResetEx");
    make_picture();
}

/* Handles messages for a while. Gives FALSE once the user has closed the window. */
static BOOL idle(DWORD milliseconds) {
    MSG message;
    MsgWaitForMultipleObjects(0, NULL, FALSE, milliseconds, QS_ALLINPUT);
    while (PeekMessageA(&message, NULL, 0, 0, PM_REMOVE)) {
        DispatchMessageA(&message);
    }
    return IsWindow(window);
}

/* The bars move left by two pixels a frame. */
static void decode(long frame) {
    D3DLOCKED_RECT lock;
    require(IDirect3DSurface9_LockRect(picture, &lock, NULL, 0), "LockRect");
    for (int y = 0; y < FILM_HEIGHT; y++) {
        BYTE *pair = (BYTE *)lock.pBits + y * lock.Pitch;
        for (int x = 0; x < FILM_WIDTH; x += 2, pair += 4) {
            const BYTE *colour = COLOURS[(x + 2 * frame) % FILM_WIDTH * BARS / FILM_WIDTH];
            pair[0] = pair[2] = colour[0];
            pair[1] = colour[1];
            pair[3] = colour[2];
        }
    }
    require(IDirect3DSurface9_UnlockRect(picture), "UnlockRect");
}

static HRESULT present(void) {
    IDirect3DSurface9 *back_buffer;
    require(IDirect3DDevice9Ex_GetBackBuffer(device, 0, 0, D3DBACKBUFFER_TYPE_MONO, &back_buffer), "GetBackBuffer");
    require(IDirect3DDevice9Ex_StretchRect(device, picture, NULL, back_buffer, NULL, D3DTEXF_LINEAR), "StretchRect");
    IDirect3DSurface9_Release(back_buffer);
    return IDirect3DDevice9Ex_PresentEx(device, NULL, NULL, NULL, NULL, 0);
}

/* Acts on the result of a present that did not simply succeed, and says what it did. */
static const char *recover(HRESULT result) {
    switch (result) {
    case S_PRESENT_OCCLUDED:
        while (idle(50) && IDirect3DDevice9Ex_CheckDeviceState(device, window) == S_PRESENT_OCCLUDED) {
        }
        return "occluded, waited";
    case S_PRESENT_MODE_CHANGED:
        reset_device();
        return "mode changed, reset";
    case D3DERR_DEVICELOST:
        reset_device();
        return "lost, reset";
    case D3DERR_DEVICEHUNG:
        reset_device();
        return "hung, reset";
    case D3DERR_DEVICEREMOVED:
        close_device();
        open_device();
        return "removed, made anew";
    default:
        require(result, "PresentEx");
        return "went on";
    }
}

/* Saves the window as the screen has it, so that nothing counts unless it was really shown. */
static void save_screenshot(const char *path) {
    BITMAPINFO info = {.bmiHeader = {.biSize = sizeof(BITMAPINFOHEADER), .biWidth = WINDOW_WIDTH,
                                     .biHeight = -WINDOW_HEIGHT, .biPlanes = 1, .biBitCount = 32}};
    const DWORD start = sizeof(BITMAPFILEHEADER) + sizeof(BITMAPINFOHEADER), size = WINDOW_WIDTH * WINDOW_HEIGHT * 4;
    const BITMAPFILEHEADER header = {.bfType = 0x4D42, .bfSize = start + size, .bfOffBits = start};
    HDC screen = GetDC(NULL), memory = CreateCompatibleDC(screen);
    POINT origin = {0, 0};
    void *pixels;
    SelectObject(memory, CreateDIBSection(screen, &info, DIB_RGB_COLORS, &pixels, NULL, 0));
    ClientToScreen(window, &origin);
    BitBlt(memory, 0, 0, WINDOW_WIDTH, WINDOW_HEIGHT, screen, origin.x, origin.y, SRCCOPY);
    GdiFlush();
    FILE *file = fopen(path, "wb");
    if (!file || !fwrite(&header, sizeof header, 1, file) || !fwrite(&info.bmiHeader, sizeof info.bmiHeader, 1, file) ||
        !fwrite(pixels, size, 1, file) || fclose(file)) {
        perror(path);
        exit(1);
    }
}

static void open_window(void) {
    const DWORD style = WS_CAPTION | WS_SYSMENU | WS_MINIMIZEBOX | WS_VISIBLE;
    const WNDCLASSA kind = {.lpfnWndProc = DefWindowProcA, .lpszClassName = "player"};
    RECT frame = {0, 0, WINDOW_WIDTH, WINDOW_HEIGHT};
    RegisterClassA(&kind);
    AdjustWindowRect(&frame, style, FALSE);
    window = CreateWindowA("player", "Colour bars", style, 40, 40, frame.right - frame.left, frame.bottom - frame.top,
                           NULL, NULL, NULL, NULL);
}

int main(int count, char **arguments) {
    const long frames = count > 1 ? atol(arguments[1]) : MAXLONG;
    long frame = 0;
    open_window();
    open_device();
    while (frame < frames && idle(0)) {
        decode(frame);
        const HRESULT result = present();
        if (result == D3D_OK) {
            frame++;
        } else {
            printf("frame %ld: %s\n", frame, recover(result));
        }
    }
    if (count > 2) {
        /* The last frames are still in the queue. */
        for (int blank = 0; blank < 6; blank++) {
            IDirect3DDevice9Ex_WaitForVBlank(device, 0);
        }
        save_screenshot(arguments[2]);
    }
    close_device();
    printf("%ld frames shown\n", frame);
    return 0;
}
