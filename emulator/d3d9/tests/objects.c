/* What the fuzzer cannot reach: the parts of the DLL that the specification leaves out, and its life in a process. */
#include <initguid.h>

#include <d3d9.h>
#include <stdio.h>
#include <string.h>

static int failures;
static HWND window;
static IDirect3D9 *direct3d;
static IDirect3DDevice9 *device;

#define CHECK(claim) ((claim) ? (void)0 : (void)(failures++, printf("line %d: %s\n", __LINE__, #claim)))
#define CALL(object, method, ...) (object)->lpVtbl->method(object, ##__VA_ARGS__)
#define OK(...) CHECK(CALL(__VA_ARGS__) == D3D_OK)
#define REFUSED(...) CHECK(CALL(__VA_ARGS__) == D3DERR_INVALIDCALL)
#define COUNT(object) (CALL(object, AddRef), CALL(object, Release))

static D3DPRESENT_PARAMETERS windowed(void) {
    return (D3DPRESENT_PARAMETERS){.Windowed = TRUE, .SwapEffect = D3DSWAPEFFECT_COPY,
                                   .Flags = D3DPRESENTFLAG_LOCKABLE_BACKBUFFER,
                                   .PresentationInterval = D3DPRESENT_INTERVAL_IMMEDIATE};
}

static HRESULT reset(D3DPRESENT_PARAMETERS parameters) { return CALL(device, Reset, &parameters); }

static void handle_messages(void) {
    MSG message;
    do {
        while (PeekMessageA(&message, NULL, 0, 0, PM_REMOVE)) {
            DispatchMessageA(&message);
        }
    } while (MsgWaitForMultipleObjects(0, NULL, FALSE, 20, QS_ALLINPUT) == WAIT_OBJECT_0);
}

/* What the screen has at a point of the client area. */
static COLORREF shown(int x, int y) {
    POINT point = {x, y};
    HDC screen = GetDC(NULL);
    ClientToScreen(window, &point);
    const COLORREF colour = GetPixel(screen, point.x, point.y);
    ReleaseDC(NULL, screen);
    return colour;
}

static HRESULT show(D3DCOLOR colour) {
    OK(device, Clear, 0, NULL, D3DCLEAR_TARGET, colour, 0, 0);
    return CALL(device, Present, NULL, NULL, NULL, NULL);
}

/* A Vulkan driver may present from a thread of its own. */
static BOOL comes_to_show(int x, int y, COLORREF colour) {
    for (int tries = 0; tries < 500 && shown(x, y) != colour; tries++) {
        Sleep(10);
    }
    return shown(x, y) == colour;
}

static void textures(void) {
    IDirect3DTexture9 *flat, *got;
    IDirect3DCubeTexture9 *cube;
    IDirect3DVolumeTexture9 *solid, *container;
    IDirect3DVolume9 *volume;
    D3DSURFACE_DESC desc;
    D3DLOCKED_RECT lock, part;
    D3DLOCKED_BOX box;
    OK(device, CreateTexture, 64, 32, 0, 0, D3DFMT_DXT1, D3DPOOL_MANAGED, &flat, NULL);
    CHECK(CALL(flat, GetLevelCount) == 7 && CALL(flat, GetType) == D3DRTYPE_TEXTURE);
    OK(flat, GetLevelDesc, 2, &desc);
    CHECK(desc.Width == 16 && desc.Height == 8 && desc.Format == D3DFMT_DXT1 && desc.Pool == D3DPOOL_MANAGED);
    OK(flat, LockRect, 0, &lock, NULL, 0);
    CHECK(lock.Pitch == 128);
    ((BYTE *)lock.pBits)[128 + 16] = 42;
    OK(flat, UnlockRect, 0);
    OK(flat, LockRect, 0, &part, (&(RECT){8, 4, 12, 8}), D3DLOCK_READONLY);
    CHECK(*(BYTE *)part.pBits == 42);
    OK(flat, UnlockRect, 0);
    REFUSED(flat, LockRect, 7, &lock, NULL, 0);

    /* Bound, it outlives its last reference and lets go of the device. */
    OK(device, SetTexture, 3, (IDirect3DBaseTexture9 *)flat);
    CHECK(CALL(flat, Release) == 0 && COUNT(device) == 1);
    OK(device, GetTexture, 3, (IDirect3DBaseTexture9 **)&got);
    CHECK(got == flat && CALL(got, GetLevelCount) == 7 && CALL(got, Release) == 0);
    OK(device, SetTexture, 3, NULL);
    REFUSED(device, SetTexture, 3, (IDirect3DBaseTexture9 *)flat);

    OK(device, CreateCubeTexture, 8, 1, 0, D3DFMT_A32B32G32R32F, D3DPOOL_SYSTEMMEM, &cube, NULL);
    OK(cube, LockRect, D3DCUBEMAP_FACE_NEGATIVE_Z, 0, &lock, NULL, 0);
    CHECK(lock.Pitch == 128 && CALL(cube, Release) == 0);

    OK(device, CreateVolumeTexture, 8, 4, 2, 0, 0, D3DFMT_L8, D3DPOOL_MANAGED, &solid, NULL);
    OK(solid, GetVolumeLevel, 1, &volume);
    OK(volume, GetContainer, &IID_IDirect3DVolumeTexture9, (void **)&container);
    CHECK(container == solid && CALL(container, Release) == 2);
    OK(solid, LockBox, 1, &box, NULL, 0);
    CHECK(box.RowPitch == 4 && box.SlicePitch == 8);
    REFUSED(volume, LockBox, &box, NULL, 0);
    CHECK(CALL(solid, Release) == 1 && CALL(volume, Release) == 0);
}

static void texture_updates(void) {
    IDirect3DTexture9 *source, *dest;
    D3DLOCKED_RECT lock;
    const UINT available = CALL(device, GetAvailableTextureMem);
    OK(device, CreateTexture, 1024, 1024, 1, D3DUSAGE_DYNAMIC, D3DFMT_A8R8G8B8, D3DPOOL_DEFAULT, &dest, NULL);
    CHECK(CALL(device, GetAvailableTextureMem) < available);
    OK(device, CreateTexture, 2048, 2048, 2, 0, D3DFMT_A8R8G8B8, D3DPOOL_SYSTEMMEM, &source, NULL);
    OK(source, LockRect, 1, &lock, NULL, 0);
    *(DWORD *)lock.pBits = 0xC0FFEE;
    OK(source, UnlockRect, 1);
    REFUSED(device, UpdateTexture, (IDirect3DBaseTexture9 *)dest, (IDirect3DBaseTexture9 *)source);
    OK(device, UpdateTexture, (IDirect3DBaseTexture9 *)source, (IDirect3DBaseTexture9 *)dest);
    OK(dest, LockRect, 0, &lock, NULL, D3DLOCK_READONLY);
    CHECK(*(DWORD *)lock.pBits == 0xC0FFEE && CALL(source, Release) == 0 && CALL(dest, Release) == 0);
}

static void buffers_and_shaders(void) {
    static const DWORD code[] = {0xFFFF0200, 0x0001FFFE, 0x0000FFFF, 0x02000001, 0x800F0800, 0xA0E40000, 0x0000FFFF};
    static const D3DVERTEXELEMENT9 elements[] = {{0, 0, D3DDECLTYPE_FLOAT3, 0, 0, 0}, D3DDECL_END()};
    IDirect3DVertexBuffer9 *vertices, *bound;
    IDirect3DPixelShader9 *shader, *current;
    IDirect3DVertexShader9 *wrong;
    IDirect3DVertexDeclaration9 *declaration;
    DWORD copy[7];
    UINT offset, stride, size;
    char *bytes;
    OK(device, CreateVertexBuffer, 96, 0, D3DFVF_XYZ, D3DPOOL_DEFAULT, &vertices, NULL);
    OK(vertices, Lock, 12, 0, (void **)&bytes, 0);
    strcpy(bytes, "kept");
    OK(vertices, Unlock);
    OK(vertices, Lock, 0, 0, (void **)&bytes, D3DLOCK_READONLY);
    CHECK(strcmp(bytes + 12, "kept") == 0);
    OK(device, SetStreamSource, 1, vertices, 4, 12);
    CHECK(reset(windowed()) == D3DERR_INVALIDCALL);
    CHECK(CALL(vertices, Release) == 0);
    OK(device, GetStreamSource, 1, &bound, &offset, &stride);
    CHECK(bound == vertices && offset == 4 && stride == 12 && CALL(bound, Release) == 0);
    CHECK(reset(windowed()) == D3D_OK);
    OK(device, GetStreamSource, 1, &bound, &offset, &stride);
    CHECK(bound == NULL);

    REFUSED(device, CreateVertexShader, code, &wrong);
    OK(device, CreatePixelShader, code, &shader);
    OK(shader, GetFunction, NULL, &size);
    OK(shader, GetFunction, copy, &size);
    CHECK(size == sizeof code && memcmp(copy, code, size) == 0 && COUNT(device) == 2);
    OK(device, SetPixelShader, shader);
    CHECK(CALL(shader, Release) == 0 && COUNT(device) == 1);
    OK(device, GetPixelShader, &current);
    CHECK(current == shader && CALL(current, Release) == 0);
    OK(device, CreateVertexDeclaration, elements, &declaration);
    OK(declaration, GetDeclaration, NULL, &size);
    CHECK(size == 2 && CALL(declaration, Release) == 0);
}

static DWORD render_state(D3DRENDERSTATETYPE state) {
    DWORD value = 0xDEAD;
    OK(device, GetRenderState, state, &value);
    return value;
}

static void state(void) {
    const float constants[8] = {1, 2, 3, 4, 5, 6, 7, 8};
    float register_11[4];
    D3DMATRIX matrix;
    D3DVIEWPORT9 viewport = {1, 2, 3, 4, 0, 1};
    IDirect3DStateBlock9 *all, *recorded;
    CHECK(render_state(D3DRS_CULLMODE) == D3DCULL_CCW);
    OK(device, GetTransform, D3DTS_WORLD, &matrix);
    CHECK(matrix.m[2][2] == 1 && matrix.m[2][1] == 0);
    OK(device, SetVertexShaderConstantF, 10, constants, 2);
    OK(device, GetVertexShaderConstantF, 11, register_11, 1);
    CHECK(memcmp(register_11, constants + 4, sizeof register_11) == 0);
    REFUSED(device, SetVertexShaderConstantF, 255, constants, 2);

    OK(device, CreateStateBlock, D3DSBT_ALL, &all);
    OK(device, BeginStateBlock);
    OK(device, SetRenderState, D3DRS_CULLMODE, D3DCULL_NONE);
    OK(device, SetViewport, &viewport);
    OK(device, EndStateBlock, &recorded);
    CHECK(render_state(D3DRS_CULLMODE) == D3DCULL_CCW);
    OK(recorded, Apply);
    OK(device, GetViewport, &viewport);
    CHECK(render_state(D3DRS_CULLMODE) == D3DCULL_NONE && viewport.Width == 3);
    OK(all, Apply);
    OK(device, GetViewport, &viewport);
    CHECK(render_state(D3DRS_CULLMODE) == D3DCULL_CCW && viewport.Width > 3);
    CHECK(CALL(all, Release) == 0 && CALL(recorded, Release) == 0);
}

static void surfaces(void) {
    IDirect3DSurface9 *back, *other;
    IUnknown *kept;
    DWORD size = 2;
    char text[8];
    HDC dc;
    OK(device, GetBackBuffer, 0, 0, 0, &back);
    OK(back, SetPrivateData, &IID_IDirect3D9, "hello", 6, 0);
    CHECK(CALL(back, GetPrivateData, &IID_IDirect3D9, text, &size) == D3DERR_MOREDATA && size == 6);
    CHECK(CALL(back, GetPrivateData, &IID_IDirect3D9, text, &size) == D3D_OK && strcmp(text, "hello") == 0);
    OK(back, FreePrivateData, &IID_IDirect3D9);
    CHECK(CALL(back, FreePrivateData, &IID_IDirect3D9) == D3DERR_NOTFOUND);
    OK(device, CreateOffscreenPlainSurface, 4, 4, D3DFMT_R5G6B5, D3DPOOL_SYSTEMMEM, &other, NULL);
    OK(other, SetPrivateData, &IID_IDirect3D9, back, sizeof back, D3DSPD_IUNKNOWN);
    size = sizeof kept;
    OK(other, GetPrivateData, &IID_IDirect3D9, &kept, &size);
    CHECK(kept == (IUnknown *)back && CALL(kept, Release) == 2 && CALL(other, Release) == 0 && COUNT(back) == 1);

    OK(device, Clear, 0, NULL, D3DCLEAR_TARGET, 0x102030, 0, 0);
    OK(back, GetDC, &dc);
    CHECK(GetPixel(dc, 9, 9) == RGB(0x10, 0x20, 0x30) && SetPixelV(dc, 5, 7, RGB(1, 2, 3)));
    OK(back, ReleaseDC, dc);
    OK(device, Present, NULL, NULL, NULL, NULL);
    CHECK(comes_to_show(5, 7, RGB(1, 2, 3)));
    for (int call = 0; call < 2; call++) {
        OK(device, DrawPrimitive, D3DPT_TRIANGLELIST, 0, 1);
    }
    OK(back, GetDC, &dc);
    CHECK(GetPixel(dc, 9, 9) != RGB(0x10, 0x20, 0x30));
    OK(back, ReleaseDC, dc);

    REFUSED(back, LockRect, NULL, NULL, 0);
    REFUSED(back, GetDesc, NULL);
    REFUSED(back, GetDC, NULL);
    REFUSED(device, Reset, NULL);
    REFUSED(device, GetDeviceCaps, NULL);
    REFUSED(device, SetViewport, NULL);
    REFUSED(device, StretchRect, NULL, NULL, back, NULL, 0);
    REFUSED(device, CreateTexture, 1, 1, 1, 0, D3DFMT_L8, D3DPOOL_MANAGED, NULL, NULL);
    CHECK(CALL(back, QueryInterface, &IID_IUnknown, NULL) == E_POINTER && CALL(back, Release) == 0);
}

static void the_window(void) {
    const int desktop = GetSystemMetrics(SM_CXSCREEN);
    D3DPRESENT_PARAMETERS full = windowed();
    RECT client;
    SetWindowPos(window, NULL, 30, 30, 400, 300, SWP_NOZORDER);
    handle_messages();
    GetClientRect(window, &client);
    CHECK(show(0xFF0000) == D3D_OK && comes_to_show(client.right - 1, client.bottom - 1, RGB(255, 0, 0)));

    full.Windowed = FALSE, full.BackBufferWidth = 800, full.BackBufferHeight = 600;
    full.BackBufferFormat = D3DFMT_X8R8G8B8;
    CHECK(reset(full) == D3D_OK && GetSystemMetrics(SM_CXSCREEN) == 800);
    handle_messages();
    CHECK(show(0x00FF00) == D3D_OK);
    CHECK(comes_to_show(0, 0, RGB(0, 255, 0)));
    CHECK(comes_to_show(799, 599, RGB(0, 255, 0)));
    SetForegroundWindow(GetDesktopWindow());
    handle_messages();
    CHECK(IsIconic(window) && GetSystemMetrics(SM_CXSCREEN) == desktop);
    CHECK(show(0) == D3DERR_DEVICELOST && CALL(device, TestCooperativeLevel) == D3DERR_DEVICELOST);
    ShowWindow(window, SW_RESTORE);
    SetForegroundWindow(window);
    handle_messages();
    CHECK(CALL(device, TestCooperativeLevel) == D3DERR_DEVICENOTRESET && reset(full) == D3D_OK);
    handle_messages();
    CHECK(show(0x0000FF) == D3D_OK && comes_to_show(0, 0, RGB(0, 0, 255)) && comes_to_show(799, 599, RGB(0, 0, 255)));
    CHECK(reset(windowed()) == D3D_OK && GetSystemMetrics(SM_CXSCREEN) == desktop);
    CHECK((GetWindowLongA(window, GWL_STYLE) & WS_OVERLAPPEDWINDOW) == WS_OVERLAPPEDWINDOW);
}

/* A frame that waits for a blank is shown although the program makes no further call. */
static void idle_program(void) {
    D3DPRESENT_PARAMETERS paced = windowed();
    paced.PresentationInterval = D3DPRESENT_INTERVAL_ONE;
    CHECK(reset(paced) == D3D_OK);
    handle_messages();
    CHECK(show(0x123456) == D3D_OK && comes_to_show(60, 60, RGB(0x12, 0x34, 0x56)) && reset(windowed()) == D3D_OK);
}

static DWORD WINAPI fill_surfaces(void *seed) {
    for (DWORD colour = (UINT_PTR)seed; colour < 400; colour += 4) {
        IDirect3DSurface9 *surface;
        D3DLOCKED_RECT lock;
        OK(device, CreateOffscreenPlainSurface, 9, 9, D3DFMT_A8R8G8B8, D3DPOOL_DEFAULT, &surface, NULL);
        OK(device, ColorFill, surface, NULL, colour);
        OK(surface, LockRect, &lock, NULL, D3DLOCK_READONLY);
        CHECK(*(DWORD *)lock.pBits == colour && CALL(surface, Release) == 0);
    }
    return 0;
}

static void threads(void) {
    HANDLE workers[4];
    for (UINT_PTR index = 0; index < 4; index++) {
        workers[index] = CreateThread(NULL, 0, fill_surfaces, (void *)index, 0, NULL);
    }
    WaitForMultipleObjects(4, workers, TRUE, INFINITE);
}

static HMODULE load(void) {
    const HMODULE library = LoadLibraryA("d3d9.dll");
    const DWORD behaviour = D3DCREATE_HARDWARE_VERTEXPROCESSING | D3DCREATE_MULTITHREADED;
    D3DPRESENT_PARAMETERS parameters = windowed();
    CHECK(GetProcAddress(library, "D3DPERF_BeginEvent") != NULL);
    direct3d = ((IDirect3D9 * (WINAPI *)(UINT))(void *)GetProcAddress(library, "Direct3DCreate9"))(D3D_SDK_VERSION);
    OK(direct3d, CreateDevice, 0, D3DDEVTYPE_HAL, window, behaviour, &parameters, &device);
    return library;
}

static void unload(HMODULE library) {
    CHECK(CALL(device, Release) == 0 && CALL(direct3d, Release) == 0 && FreeLibrary(library));
    SetWindowPos(window, NULL, 50, 50, 0, 0, SWP_NOSIZE | SWP_NOZORDER);
    handle_messages();
}

int main(void) {
    RegisterClassA(&(WNDCLASSA){.lpfnWndProc = DefWindowProcA, .lpszClassName = "objects"});
    window = CreateWindowA("objects", "", WS_OVERLAPPEDWINDOW | WS_VISIBLE, 10, 10, 200, 150, NULL, NULL, NULL, NULL);
    handle_messages();
    const HMODULE library = load();
    textures();
    texture_updates();
    buffers_and_shaders();
    state();
    surfaces();
    the_window();
    idle_program();
    threads();
    unload(library);
    unload(load());
    printf("%d failures\n", failures);
    return failures != 0;
}
